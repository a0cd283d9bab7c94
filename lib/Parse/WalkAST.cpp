#include "Parse/WalkAST.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/SaveAndRestore.h"

namespace texmigrate {
using namespace clang;

const ParseRequest::File *ParseLog::fileAt(const SourceManager &SM,
                                           SourceLocation FileLoc) const {
  const std::optional<StringRef> Text =
      FileLoc.isValid() ? SM.getBufferDataOrNone(SM.getFileID(FileLoc))
                        : std::nullopt;
  return Text ? Files.lookup(Text->begin()) : nullptr;
}

static StringRef nameOf(const NamedDecl &D) {
  return D.getIdentifier() ? D.getName() : "";
}

/// Such as "a::b::".
static std::string scopeOf(const DeclContext *Context, bool WithClasses) {
  std::string Result;
  for (; Context; Context = Context->getParent())
    if (const auto *Named = dyn_cast<NamedDecl>(Context);
        Named && !nameOf(*Named).empty() &&
        (WithClasses || Context->isNamespace()))
      Result.insert(0, nameOf(*Named).str() + "::");
  return Result;
}

static std::string familyOf(const FunctionDecl &F) {
  return scopeOf(F.getDeclContext(), true) + nameOf(F).str() +
         (F.hasAttr<CUDAGlobalAttr>() ? "<<<>>>" : "");
}

static Side sideOf(const FunctionDecl &F) {
  if (F.hasAttr<CUDAGlobalAttr>())
    return Side::Kernel;
  bool Host = false, Device = false;
  for (const FunctionDecl *Declared : F.redecls()) {
    for (const auto *Note : Declared->specific_attrs<AnnotateAttr>()) {
      Host |= Note->getAnnotation() == "host";
      Device |= Note->getAnnotation() == "device";
    }
  }
  return !Device ? Side::Host : Host ? Side::Both : Side::Device;
}

static StringRef whyFrozen(const FunctionDecl &F) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&F);
  if (Method && Method->getParent()->isLambda())
    return "is a lambda";
  if (!F.getIdentifier())
    return isa<CXXConstructorDecl, CXXDestructorDecl>(F)
               ? "is a constructor or destructor"
               : "is an operator";
  if (Method && (Method->isVirtual() || F.hasAttr<OverrideAttr>()))
    return "is virtual";
  if (!Method && !F.isStatic() && F.getFirstDecl()->isInExternCContext())
    return "is extern \"C\"";
  if (const auto *Visible = F.getAttr<VisibilityAttr>();
      Visible && Visible->getVisibility() == VisibilityAttr::Default)
    return "is exported";
  return "";
}

namespace {

class Walker : public DynamicRecursiveASTVisitor {
public:
  Walker(const SourceManager &SM, const ParseLog &Log) : SM(SM), Log(Log) {
    ShouldVisitTemplateInstantiations = true;
  }

  bool TraverseDecl(Decl *D) override {
    if (!D || (!isa<TranslationUnitDecl>(D) &&
               !Log.fileAt(SM, SM.getExpansionLoc(D->getLocation()))))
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
    return DynamicRecursiveASTVisitor::TraverseDecl(D);
  }

  bool VisitLambdaExpr(LambdaExpr *E) override {
    if (!InInstantiation) {
      FunctionFact &Added = Facts.Functions[addFunction(*E->getCallOperator())];
      if (Current >= 0 && Facts.Functions[Current].Runs != Side::Host)
        Added.Runs = Side::Device;
    }
    return true;
  }

  bool VisitNamedDecl(NamedDecl *D) override {
    if (InInstantiation || nameOf(*D).empty() ||
        isa<FunctionDecl, FunctionTemplateDecl, UsingDecl>(D))
      return true;
    if (isTexture(*D))
      addTexture(*D);
    else if (!D->isInvalidDecl() || Current >= 0)
      Mentions.emplace_back(D->getLocation(), D);
    if (Current >= 0)
      Facts.Functions[Current].Locals.push_back(nameOf(*D).str());
    return true;
  }

  bool VisitDeclRefExpr(DeclRefExpr *E) override {
    return mention(E->getLocation(), E->getDecl());
  }
  bool VisitMemberExpr(MemberExpr *E) override {
    return mention(E->getMemberLoc(), E->getMemberDecl());
  }

  bool VisitUnresolvedMemberExpr(UnresolvedMemberExpr *E) override {
    for (const NamedDecl *Candidate : E->decls())
      mention(E->getMemberLoc(), Candidate->getUnderlyingDecl());
    return true;
  }

  bool VisitTypedefTypeLoc(TypedefTypeLoc Type) override {
    return mention(Type.getNameLoc(), Type.getDecl());
  }
  bool VisitTagTypeLoc(TagTypeLoc Type) override {
    return mention(Type.getNameLoc(), Type.getDecl());
  }

  UnitFacts finish() {
    // Only the names of textures and of device code can come into question.
    llvm::StringSet<> Wanted;
    for (const TextureFact &Texture : Facts.Textures)
      Wanted.insert(Texture.Name);
    for (const FunctionFact &Function : Facts.Functions)
      if (Function.Runs != Side::Host && Function.Body != Spot())
        Wanted.insert(Function.Name);
    for (const FunctionFact &Function : Facts.Functions)
      if (Function.Runs != Side::Host && Function.NameAt != Spot() &&
          WithBodies.contains(Function.NameAt.File))
        Wanted.insert(Function.Name);
    for (const auto &[Where, Named] : Mentions) {
      if (!Wanted.contains(nameOf(*Named)))
        continue;
      const FunctionDecl *Function = Named->getAsFunction();
      Facts.Names.push_back({spot(SM.getSpellingLoc(Where)),
                             Function            ? NameFact::Function
                             : isTexture(*Named) ? NameFact::Texture
                                                 : NameFact::Other,
                             Function ? familyOf(*Function) : ""});
    }
    sortUnique(Facts.Names);
    Facts.Names.shrink_to_fit();
    findUnknownMacro();
    llvm::erase_if(Facts.Functions, [&](const FunctionFact &F) {
      return F.Body == Spot() && !Wanted.contains(F.Name);
    });
    for (FunctionFact &Function : Facts.Functions) {
      llvm::erase_if(Function.Locals, [&](const std::string &Name) {
        return !Wanted.contains(Name);
      });
      Function.Locals.shrink_to_fit();
    }
    Facts.Functions.shrink_to_fit();
    for (const auto &[Where, Name] : Log.MissingHeaders)
      Facts.MissingHeaders.push_back(Name);
    return std::move(Facts);
  }

private:
  Spot spot(SourceLocation FileLoc) {
    const ParseRequest::File *File = Log.fileAt(SM, FileLoc);
    if (File && File->WithBodies)
      WithBodies.insert(File->Id);
    return File ? Spot{File->Id, SM.getFileOffset(FileLoc)} : Spot();
  }

  bool isTexture(const NamedDecl &D) {
    return isa<VarDecl>(D) && Log.Request.Textures.contains(
                                  spot(SM.getSpellingLoc(D.getLocation())));
  }

  bool mention(SourceLocation Where, const NamedDecl *Named) {
    if (Named)
      Mentions.emplace_back(Where, Named);
    return true;
  }

  int addFunction(const FunctionDecl &F) {
    FunctionFact Added{nameOf(F).str(), familyOf(F),
                       scopeOf(F.getDeclContext(), false),
                       spot(SM.getSpellingLoc(F.getLocation()))};
    const Stmt *Body = F.doesThisDeclarationHaveABody() ? F.getBody() : nullptr;
    if (Body) {
      const Spot End = spot(SM.getExpansionRange(Body->getEndLoc()).getEnd());
      Added.Body = spot(SM.getExpansionLoc(
          isa<CXXConstructorDecl>(F) ? F.getLocation() : Body->getBeginLoc()));
      Added.BodyEnd =
          End.File == Added.Body.File ? End.Offset : Added.Body.Offset;
    }
    Added.Order = ++Order;
    Added.Runs = sideOf(F);
    Added.Frozen = whyFrozen(F);
    Added.HasOpenEnd = F.isVariadic() ||
                       llvm::any_of(F.parameters(), [](const ParmVarDecl *P) {
                         return P->hasDefaultArg() || P->isParameterPack();
                       });
    Added.Parameters = F.param_size();
    Added.IsMethod = isa<CXXMethodDecl>(F);
    Added.IsInternal =
        (!Added.IsMethod && F.isStatic()) || F.isInAnonymousNamespace();
    Facts.Functions.push_back(std::move(Added));
    return int(Facts.Functions.size()) - 1;
  }

  void addTexture(const NamedDecl &D) {
    TextureFact Added{nameOf(D).str(), scopeOf(D.getDeclContext(), false),
                      spot(SM.getSpellingLoc(D.getLocation())), ++Order};
    for (const auto &[Where, Name] : Log.MissingHeaders)
      if (!Log.Request.Libraries.contains(Name) &&
          SM.isBeforeInTranslationUnit(D.getLocation(), Where))
        Added.MissingAfter.push_back(Name);
    Facts.Textures.push_back(std::move(Added));
  }

  void findUnknownMacro() {
    const auto Header =
        llvm::find_if(Log.MissingHeaders, [&](const auto &Missing) {
          return !Log.Request.Libraries.contains(Missing.second);
        });
    if (Header == Log.MissingHeaders.end())
      return;
    Facts.UnknownMacroHeader = Header->second;
    for (const auto &[Where, Name] : Log.UnknownMacros) {
      const Spot At = spot(SM.getExpansionLoc(Where));
      if (llvm::any_of(Facts.Functions, [&](const FunctionFact &F) {
            return F.Runs != Side::Host && F.Body.File == At.File &&
                   F.Body.Offset <= At.Offset && At.Offset <= F.BodyEnd;
          })) {
        Facts.UnknownMacro = Name;
        return;
      }
    }
  }

  const SourceManager &SM;
  const ParseLog &Log;
  UnitFacts Facts;
  std::vector<std::pair<SourceLocation, const NamedDecl *>> Mentions;
  llvm::DenseSet<FileId> WithBodies;
  int Current = -1; ///< Index of the function being walked.
  unsigned Order = 0;
  bool InInstantiation = false;
};

} // namespace

UnitFacts collectFacts(ASTContext &Context, const ParseLog &Log) {
  Walker Visitor(Context.getSourceManager(), Log);
  Visitor.TraverseAST(Context);
  return Visitor.finish();
}

} // namespace texmigrate
