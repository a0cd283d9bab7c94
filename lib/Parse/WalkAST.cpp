// One pass over the project's declarations, which turns the AST into facts.

#include "Parse/Declarations.h"
#include "Parse/Expressions.h"
#include "Support/Limits.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/SaveAndRestore.h"

namespace texmigrate {
using namespace clang;

/// The declaration that was written, of which `D` may be an instantiation.
static const NamedDecl *patternOf(const NamedDecl *D) {
  const FunctionDecl *Function = D->getAsFunction();
  if (!Function)
    return cast<NamedDecl>(D->getCanonicalDecl());
  if (const FunctionDecl *Pattern =
          Function->getTemplateInstantiationPattern(/*ForDefinition=*/false))
    Function = Pattern;
  return Function->getFirstDecl();
}

namespace {

class Walker : public DynamicRecursiveASTVisitor {
public:
  explicit Walker(Session &Run) : Run(Run), Facts(Run.Facts) {
    ShouldVisitTemplateInstantiations = true;
    llvm::sort(Run.Binds);
  }

  bool TraverseDecl(Decl *D) override {
    if (!D || (!isa<TranslationUnitDecl>(D) && !Run.fileAt(D->getLocation())))
      return true;
    const auto *Function = dyn_cast<FunctionDecl>(D);
    const auto *Class = dyn_cast<CXXRecordDecl>(D);
    const bool IsCopy = (Function && Function->isTemplateInstantiation()) ||
                        (Class && isTemplateInstantiation(
                                      Class->getTemplateSpecializationKind()));
    const llvm::SaveAndRestore Instantiating(InInstantiation,
                                             InInstantiation || IsCopy);
    const llvm::SaveAndRestore Inside(Current, Function && !InInstantiation
                                                   ? addFunction(*Function)
                                                   : Current);
    const llvm::SaveAndRestore Running(
        Runs,
        Function && !Function->isLocalExternDecl() ? sideOf(*Function) : Runs);
    if (Function && Runs == Side::Kernel &&
        parameterBytesOf(*Function) > limits::KernelParameterBytes)
      Run.addProblem(D->getLocation(),
                     "the parameters of '" + nameOf(*Function) +
                         "' take more than " +
                         Twine(limits::KernelParameterBytes) + " bytes");
    return DynamicRecursiveASTVisitor::TraverseDecl(D);
  }

  bool dataTraverseStmtPre(Stmt *S) override {
    Path.push_back(S);
    return true;
  }
  bool dataTraverseStmtPost(Stmt *) override {
    Path.pop_back();
    return true;
  }

  bool VisitLambdaExpr(LambdaExpr *E) override {
    if (!InInstantiation) {
      FunctionFact &Added = Facts.Functions[addFunction(*E->getCallOperator())];
      if (Runs != Side::Host)
        Added.Runs = Side::Device;
    }
    return true;
  }

  bool VisitNamedDecl(NamedDecl *D) override {
    if (InInstantiation || nameOf(*D).empty() ||
        isa<FunctionDecl, FunctionTemplateDecl, UsingDecl>(D))
      return true;
    if (isTexture(*D)) {
      Facts.Textures.push_back(describeTexture(*cast<VarDecl>(D), Run));
      Facts.Textures.back().Order = ++Order;
    } else if (!D->isInvalidDecl() || Current >= 0) {
      mention(D->getLocation(), D);
    }
    if (Current >= 0)
      Facts.Functions[Current].Locals.push_back(nameOf(*D).str());
    return true;
  }

  bool VisitVarDecl(VarDecl *V) override {
    if (Facts.ConstantBytes && hasMark(*V, "constant") &&
        !V->hasExternalStorage() && !V->isTemplated()) {
      const std::optional<size_t> Size = sizeOf(*V);
      Facts.ConstantBytes =
          Size ? std::optional(*Facts.ConstantBytes + llvm::alignTo(*Size, 8))
               : std::nullopt;
    }
    return true;
  }

  bool VisitCallExpr(CallExpr *E) override {
    const Expr *Callee = E->getCallee()->IgnoreParenImpCasts();
    Resolutions[Callee] =
        fitsOnlyCandidate(*E) ? Resolution::Exact : resolutionOf(*E);
    if (hasWrongArity(*E))
      Run.addProblem(nameLocationOf(*Callee),
                     "a call has the wrong number of arguments");
    const FunctionDecl *Called = E->getDirectCallee();
    if (E->getNumArgs() && Called &&
        (Called->getOverloadedOperator() == OO_Equal ||
         isOneOf(nameOf(*Called), {"memset", "memcpy", "memmove"})))
      addOverwrite(*E->getArg(0)->IgnoreParenCasts());
    return true;
  }

  bool VisitCUDAKernelCallExpr(CUDAKernelCallExpr *E) override {
    const SourceLocation Name = nameLocationOf(*E->getCallee());
    LaunchFact &Added = Facts.Launches.emplace_back(describeLaunch(*E));
    Added.At = Run.spotOf(Name);
    Added.Site = Run.siteOf(Name);
    return true;
  }

  bool VisitDeclRefExpr(DeclRefExpr *E) override {
    if (const auto *Variable = dyn_cast<VarDecl>(E->getDecl()))
      useVariable(*E, *Variable);
    else if (isa<EnumConstantDecl>(E->getDecl()) && isInBinder())
      Facts.Variables.push_back(
          {Run.spotOf(E->getLocation()), false, true, Access::Read});
    return mention(E->getLocation(), E->getDecl(), E);
  }

  bool VisitMemberExpr(MemberExpr *E) override {
    if (const auto *Field = dyn_cast<FieldDecl>(E->getMemberDecl());
        Field && Run.Request.Fields.contains(nameOf(*Field)))
      addField(*E, *Field);
    return mention(E->getMemberLoc(), E->getMemberDecl(), E);
  }

  bool VisitOverloadExpr(OverloadExpr *E) override {
    for (const NamedDecl *Candidate : E->decls())
      mention(E->getNameLoc(), Candidate->getUnderlyingDecl(), E);
    return true;
  }

  /// A member of a class template of the project, whatever its arguments are.
  bool
  VisitCXXDependentScopeMemberExpr(CXXDependentScopeMemberExpr *E) override {
    const QualType Base =
        E->isArrow() ? E->getBaseType()->getPointeeType() : E->getBaseType();
    const auto *Spelled =
        Base.isNull() ? nullptr : Base->getAs<TemplateSpecializationType>();
    const auto *Template =
        Spelled ? dyn_cast_or_null<ClassTemplateDecl>(
                      Spelled->getTemplateName().getAsTemplateDecl())
                : nullptr;
    if (const CXXRecordDecl *Class =
            Template ? Template->getTemplatedDecl()->getDefinition() : nullptr)
      for (const NamedDecl *Candidate : Class->lookup(E->getMember()))
        mention(E->getMemberLoc(), Candidate);
    return true;
  }

  bool VisitTypedefTypeLoc(TypedefTypeLoc Type) override {
    return mention(Type.getNameLoc(), Type.getDecl());
  }
  bool VisitTagTypeLoc(TagTypeLoc Type) override {
    return mention(Type.getNameLoc(), Type.getDecl());
  }

  void finish() {
    const llvm::StringSet<> Wanted = namesInQuestion();
    addNames(Wanted);
    addUndeclaredNames();
    for (TextureFact &Texture : Facts.Textures)
      Texture.IsUsed = UsedMembers.contains(Texture.Name);
    llvm::erase_if(Facts.Functions, [&](const FunctionFact &F) {
      return !F.Body && !Wanted.contains(F.Name);
    });
    for (FunctionFact &Function : Facts.Functions) {
      llvm::erase_if(Function.Locals, [&](const std::string &Name) {
        return !Wanted.contains(Name);
      });
      Function.Locals.shrink_to_fit();
    }
    Facts.Functions.shrink_to_fit();
    sortUnique(Facts.Fields);
    sortUnique(Facts.Overwrites);
    sortUnique(Facts.Variables);
    sortUnique(Facts.Launches);
    llvm::append_range(Facts.MissingHeaders,
                       llvm::make_second_range(Run.MissingHeaders));
  }

private:
  struct Mention {
    SourceLocation Where;
    const NamedDecl *Named;
    Resolution How;
  };

  bool isTexture(const NamedDecl &D) const {
    const auto *Variable = dyn_cast<VarDecl>(&D);
    // The scan knows a static member only by its declaration in the class.
    return Variable &&
           (Run.Request.Textures.contains(Run.spotOf(D.getLocation())) ||
            (Variable->isStaticDataMember() &&
             isMarkedClass(Variable->getType(), "reference")));
  }

  bool mention(SourceLocation Where, const NamedDecl *Named,
               const Expr *Callee = nullptr) {
    if (Named)
      Mentions.push_back(
          {Where, Named,
           Resolutions.lookup_or(Callee, Resolution::Unresolved)});
    return true;
  }

  int addFunction(const FunctionDecl &F) {
    Facts.Functions.push_back(describeFunction(F, Run));
    Facts.Functions.back().Order = ++Order;
    return int(Facts.Functions.size()) - 1;
  }

  void addField(const MemberExpr &E, const FieldDecl &Field) {
    const DeclRefExpr *Variable = variableIn(*E.getBase());
    Facts.Fields.push_back(
        {Run.spotOf(E.getMemberLoc()), Run.siteOf(E.getMemberLoc()),
         Variable ? Run.spotOf(Variable->getLocation()) : Spot(),
         Variable ? globalNameOf(*Variable->getDecl()) : "",
         hasMark(*Field.getParent(), "reference"), isPure(*E.getBase()),
         accessOf(Path),
         Variable && Variable->getDecl()->getType()->isRecordType()});
  }

  bool isInBinder() const {
    if (Current < 0 || InInstantiation)
      return false;
    const FunctionFact &Around = Facts.Functions[Current];
    const auto Bind = llvm::lower_bound(Run.Binds, Around.Body);
    return Around.Body && Bind != Run.Binds.end() &&
           *Bind <= Spot{Around.Body.File, Around.BodyEnd};
  }

  void useVariable(const DeclRefExpr &E, const VarDecl &V) {
    if (V.isStaticDataMember() && !V.isTemplated())
      UsedMembers.insert(nameOf(V));
    if (isInBinder())
      Facts.Variables.push_back(
          {Run.spotOf(E.getLocation()),
           V.hasLocalStorage() && !V.getType()->isReferenceType(),
           V.getType().isConstQualified(), accessOf(Path)});
    // For Clang every variable is on both sides.
    if ((Runs == Side::Device || Runs == Side::Kernel) &&
        V.hasGlobalStorage() && E.isNonOdrUse() != NOUR_Unevaluated &&
        isMarkedClass(V.getType(), "converted") && !hasMark(V, "device"))
      Run.addProblem(E.getLocation(),
                     "device code names the host variable '" + nameOf(V) + "'");
  }

  void addOverwrite(const Expr &Target) {
    const QualType Type = Target.getType();
    if (Runs == Side::Host &&
        isMarkedClass(Type->isPointerType() ? Type->getPointeeType() : Type,
                      "reference"))
      Facts.Overwrites.push_back({Run.spotOf(Target.getBeginLoc()),
                                  Run.spotOf(Target.getEndLoc()),
                                  isPure(Target)});
  }

  /// Only the names of textures and of device code can come into question.
  llvm::StringSet<> namesInQuestion() const {
    llvm::DenseSet<FileId> WithBodies;
    for (const ParseRequest::File &File : Run.Request.Files)
      if (File.WithBodies)
        WithBodies.insert(File.Id);
    llvm::StringSet<> Wanted;
    for (const TextureFact &Texture : Facts.Textures)
      Wanted.insert(Texture.Name);
    for (const FunctionFact &Function : Facts.Functions)
      if (Function.Runs != Side::Host && Function.NameAt &&
          (Function.Body || WithBodies.contains(Function.NameAt.File)))
        Wanted.insert(Function.Name);
    return Wanted;
  }

  void addNames(const llvm::StringSet<> &Wanted) {
    llvm::DenseMap<const NamedDecl *, unsigned> FamilyOf;
    Facts.Families = {""};
    for (const auto &[Where, Mentioned, How] : Mentions) {
      const NamedDecl *Named = patternOf(Mentioned);
      const FunctionDecl *Function = Named->getAsFunction();
      if (!Function && !Wanted.contains(nameOf(*Named)))
        continue;
      NameFact Added{Run.spotOf(Where), Run.siteOf(Where),
                     isTexture(*Mentioned) ? NameFact::Texture
                                           : NameFact::Other,
                     Run.spotOf(Named->getLocation())};
      if (Function) {
        Added.Is = Run.fileAt(Named->getLocation()) ? NameFact::Function
                                                    : NameFact::Library;
        Added.How = How;
        const auto [Known, IsNew] =
            FamilyOf.try_emplace(Named, Facts.Families.size());
        if (IsNew)
          Facts.Families.push_back(familyOf(*Function));
        Added.Family = Known->second;
      }
      Facts.Names.push_back(Added);
    }
    sortUnique(Facts.Names);
    Facts.Names.shrink_to_fit();
  }

  void addUndeclaredNames() {
    std::map<Spot, unsigned> DeviceBodies;
    for (const FunctionFact &F : Facts.Functions)
      if (F.Runs != Side::Host && F.Body)
        DeviceBodies.emplace(F.Body, F.BodyEnd);
    for (const auto &[Where, Name] : Run.UndeclaredNames) {
      const Spot At = Run.siteOf(Where);
      const auto After = DeviceBodies.upper_bound(At);
      const bool IsQualifier =
          StringRef(Run.SM->getCharacterData(Run.SM->getSpellingLoc(Where)),
                    Name.size() + 1)
              .back() == ':';
      if (!IsQualifier && After != DeviceBodies.begin() &&
          std::prev(After)->first.File == At.File &&
          At.Offset <= std::prev(After)->second)
        Facts.UndeclaredOnDevice.insert(Name);
    }
  }

  Session &Run;
  UnitFacts &Facts;
  SmallVector<const Stmt *>
      Path; ///< From the outermost statement to the one being visited.
  llvm::DenseMap<const Expr *, Resolution> Resolutions; ///< By callee.
  std::vector<Mention> Mentions;
  llvm::StringSet<> UsedMembers;
  int Current = -1; ///< Index of the function being walked.
  Side Runs = Side::Host;
  unsigned Order = 0;
  bool InInstantiation = false;
};

} // namespace

void walkAST(ASTContext &Context, Session &Run) {
  Walker Visitor(Run);
  Visitor.TraverseAST(Context);
  Visitor.finish();
}

} // namespace texmigrate
