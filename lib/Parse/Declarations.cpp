#include "Parse/Declarations.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclCXX.h"
#include "clang/Basic/SourceManager.h"

namespace texmigrate {
using namespace clang;

StringRef nameOf(const NamedDecl &D) {
  if (D.getDeclName().getCXXOverloadedOperator() == OO_Call)
    return "operator()";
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

std::string familyOf(const FunctionDecl &F) {
  return scopeOf(F.getDeclContext(), true) + nameOf(F).str() +
         (F.hasAttr<CUDAGlobalAttr>() ? "<<<>>>" : "");
}

std::string globalNameOf(const NamedDecl &D) {
  return D.getDeclContext()->getRedeclContext()->isFileContext()
             ? "::" + scopeOf(D.getDeclContext(), false) + nameOf(D).str()
             : "";
}

bool hasMark(const Decl &D, StringRef Mark) {
  return llvm::any_of(D.redecls(), [&](const Decl *Declared) {
    return llvm::any_of(Declared->specific_attrs<AnnotateAttr>(),
                        [&](const AnnotateAttr *Note) {
                          return Note->getAnnotation() == Mark;
                        });
  });
}

bool isMarkedClass(QualType Type, StringRef Mark) {
  const CXXRecordDecl *Class =
      Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return Class && hasMark(*Class, Mark);
}

Side sideOf(const FunctionDecl &F) {
  if (F.hasAttr<CUDAGlobalAttr>())
    return Side::Kernel;
  return !hasMark(F, "device") ? Side::Host
         : hasMark(F, "host")  ? Side::Both
                               : Side::Device;
}

static std::optional<Why> whyFrozen(const FunctionDecl &F) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&F);
  if (Method && Method->getParent()->isLambda())
    return Why::Lambda;
  if (nameOf(F).empty())
    return isa<CXXConstructorDecl, CXXDestructorDecl>(F) ? Why::Constructor
                                                         : Why::Operator;
  if (Method && (Method->isVirtual() || F.hasAttr<OverrideAttr>()))
    return Why::Virtual;
  if (!Method && !F.isStatic() && F.getFirstDecl()->isInExternCContext())
    return Why::ExternC;
  if (const auto *Visible = F.getAttr<VisibilityAttr>();
      Visible && Visible->getVisibility() == VisibilityAttr::Default)
    return Why::Exported;
  return std::nullopt;
}

FunctionFact describeFunction(const FunctionDecl &F, const Session &Run) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&F);
  FunctionFact Result{nameOf(F).str(), familyOf(F),
                      scopeOf(F.getDeclContext(), false),
                      Method ? nameOf(*Method->getParent()).str() : "",
                      Run.spotOf(F.getLocation())};
  if (const Stmt *Body =
          F.doesThisDeclarationHaveABody() ? F.getBody() : nullptr) {
    const Spot End =
        Run.siteOf(Run.SM->getExpansionRange(Body->getEndLoc()).getEnd());
    Result.Body = Run.siteOf(isa<CXXConstructorDecl>(F) ? F.getLocation()
                                                        : Body->getBeginLoc());
    Result.BodyEnd =
        End.File == Result.Body.File ? End.Offset : Result.Body.Offset;
  }
  Result.Parameters = F.param_size();
  Result.Runs = sideOf(F);
  Result.Frozen = whyFrozen(F);
  Result.HasOpenEnd =
      F.isVariadic() || llvm::any_of(F.parameters(), [](const ParmVarDecl *P) {
        return P->hasDefaultArg() || P->isParameterPack();
      });
  Result.IsMethod = Method;
  Result.IsInternal = (!Method && F.isStatic()) || F.isInAnonymousNamespace();
  Result.ReturnsReference = F.getReturnType()->isReferenceType();
  return Result;
}

TextureFact describeTexture(const VarDecl &V, const Session &Run) {
  TextureFact Result{nameOf(V).str(), scopeOf(V.getDeclContext(), false),
                     Run.spotOf(V.getLocation())};
  Result.IsValid = !V.isInvalidDecl();
  Result.IsExtern =
      !V.isStaticDataMember() &&
      V.isThisDeclarationADefinition() == VarDecl::DeclarationOnly;
  Result.IsStatic = V.getStorageClass() == SC_Static;
  Result.IsLocal = V.isLocalVarDeclOrParm();
  for (const auto &[Where, Name] : Run.MissingHeaders)
    if (Run.SM->isBeforeInTranslationUnit(V.getLocation(), Where))
      Result.MissingAfter.push_back(Name);
  return Result;
}

std::optional<size_t> sizeOf(const VarDecl &V) {
  const QualType Type = V.getType();
  if (V.isInvalidDecl() || Type->isDependentType() ||
      Type->isIncompleteType() || Type->containsErrors() ||
      Type->isUndeducedType())
    return std::nullopt;
  if (const RecordDecl *Class =
          Type->getBaseElementTypeUnsafe()->getAsRecordDecl();
      Class && Class->isInvalidDecl())
    return std::nullopt;
  return V.getASTContext().getTypeSizeInChars(Type).getQuantity();
}

size_t parameterBytesOf(const FunctionDecl &Kernel) {
  size_t Total = 0;
  for (const ParmVarDecl *Next : Kernel.parameters())
    if (const std::optional<size_t> Size = sizeOf(*Next))
      Total = llvm::alignTo(Total, Kernel.getASTContext()
                                       .getTypeAlignInChars(Next->getType())
                                       .getQuantity()) +
              *Size;
  return Total;
}

} // namespace texmigrate
