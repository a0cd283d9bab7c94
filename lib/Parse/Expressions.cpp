#include "Parse/Expressions.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"

namespace texmigrate {
using namespace clang;

SourceLocation nameLocationOf(const Expr &Callee) {
  const Expr *Inner = Callee.IgnoreParenImpCasts();
  if (const auto *Named = dyn_cast<DeclRefExpr>(Inner))
    return Named->getLocation();
  const auto *Overloads = dyn_cast<OverloadExpr>(Inner);
  return Overloads ? Overloads->getNameLoc() : Inner->getExprLoc();
}

const DeclRefExpr *variableIn(const Expr &E) {
  const Expr *Inner = E.IgnoreParenImpCasts();
  const auto *Step = dyn_cast<UnaryOperator>(Inner);
  if (Step && (Step->getOpcode() == UO_Deref || Step->getOpcode() == UO_AddrOf))
    return variableIn(*Step->getSubExpr());
  return dyn_cast<DeclRefExpr>(Inner);
}

static bool needsConversion(const Expr *Argument) {
  while (true) {
    if (const auto *Cast = dyn_cast<ImplicitCastExpr>(Argument)) {
      if (!llvm::is_contained({CK_LValueToRValue, CK_NoOp,
                               CK_ArrayToPointerDecay,
                               CK_FunctionToPointerDecay},
                              Cast->getCastKind()))
        return true;
      Argument = Cast->getSubExpr();
    } else if (const auto *Temporary =
                   dyn_cast<MaterializeTemporaryExpr>(Argument)) {
      Argument = Temporary->getSubExpr();
    } else {
      return false;
    }
  }
}

Resolution resolutionOf(const CallExpr &Call) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (Call.containsErrors() || Call.isTypeDependent())
    return Resolution::Unresolved;
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  if (!Callee ||
      (Method && (Method->isVirtual() || Method->getParent()->isLambda())))
    return Resolution::Indirect;
  return Callee->isVariadic() || llvm::any_of(Call.arguments(), needsConversion)
             ? Resolution::Converting
             : Resolution::Exact;
}

bool fitsOnlyCandidate(const CallExpr &Call) {
  const auto *Named = dyn_cast<UnresolvedLookupExpr>(Call.getCallee());
  const FunctionDecl *Only =
      Named && Named->getNumDecls() == 1 && !Call.containsErrors()
          ? Named->decls_begin()->getUnderlyingDecl()->getAsFunction()
          : nullptr;
  return Only && !Only->isInvalidDecl() &&
         llvm::equal(Call.arguments(), Only->parameters(),
                     [&](const Expr *Argument, const ParmVarDecl *Parameter) {
                       return !Argument->isTypeDependent() &&
                              Only->getASTContext().hasSameUnqualifiedType(
                                  Argument->getType(), Parameter->getType());
                     });
}

/// The toolkit's C functions have no reference parameters, declared here or
/// not.
static bool callsToolkit(const Stmt &Call) {
  const auto *Callee =
      Call.children().empty()
          ? nullptr
          : dyn_cast_or_null<UnresolvedLookupExpr>(*Call.child_begin());
  const IdentifierInfo *Name =
      Callee ? Callee->getName().getAsIdentifierInfo() : nullptr;
  return Name && !Callee->getNumDecls() &&
         (Name->getName().starts_with("cuda") || Name->getName() == "printf");
}

/// Not a constructor's, whose object may keep what it is given.
static bool isCall(const Stmt &S) { return isa<CallExpr, RecoveryExpr>(S); }

/// `Path` ends in a pointer to the object.
static Access accessThroughPointer(ArrayRef<const Stmt *> Path) {
  while (Path.size() > 1 && isa<ParenExpr, CastExpr>(Path.drop_back().back()))
    Path = Path.drop_back();
  const QualType Pointee = cast<Expr>(Path.back())->getType()->getPointeeType();
  if (!Pointee.isNull() && Pointee.isConstQualified())
    return Access::Read;
  return Path.size() > 1 && isCall(*Path.drop_back().back()) ? Access::Lent
                                                             : Access::Aliased;
}

/// Whether the braces take the object's value. Their written form has no casts.
static bool copiesFrom(const InitListExpr &List, const Expr &Object) {
  const InitListExpr *Semantic = List.getSemanticForm();
  return llvm::any_of(
      (Semantic ? *Semantic : List).inits(), [&](const Expr *Item) {
        if (const auto *Inner = dyn_cast_or_null<InitListExpr>(Item))
          return copiesFrom(*Inner, Object);
        return Item && Item->isPRValue() && Item->IgnoreImpCasts() == &Object;
      });
}

Access accessOf(ArrayRef<const Stmt *> Path) {
  for (; Path.size() > 1; Path = Path.drop_back()) {
    const auto *Object = cast<Expr>(Path.back());
    const Stmt *User = Path.drop_back().back();
    if (!Object->isGLValue() || Object->getType().isConstQualified() ||
        isa<UnaryExprOrTypeTraitExpr>(User))
      return Access::Read;
    if (const auto *Cast = dyn_cast<ImplicitCastExpr>(User);
        Cast && Cast->getCastKind() == CK_ArrayToPointerDecay) {
      Path = Path.drop_back();
      if (Path.size() < 2 || !isa<ArraySubscriptExpr>(Path.drop_back().back()))
        return accessThroughPointer(Path);
    } else if (const auto *Unary = dyn_cast<UnaryOperator>(User)) {
      if (Unary->getOpcode() == UO_AddrOf)
        return accessThroughPointer(Path.drop_back());
      return Unary->isIncrementDecrementOp() ? Access::Write : Access::Read;
    } else if (const auto *Binary = dyn_cast<BinaryOperator>(User)) {
      // With an operand of unknown type, `>>` may be a stream's.
      if (Binary->getOpcode() == BO_Shr && Binary->getRHS() == Object)
        return Access::Lent;
      return Binary->isAssignmentOp() && Binary->getLHS() == Object
                 ? Access::Write
                 : Access::Read;
    } else if (const auto *List = dyn_cast<InitListExpr>(User)) {
      // An array gives a pointer to itself.
      return !Object->getType()->isArrayType() && copiesFrom(*List, *Object)
                 ? Access::Read
                 : Access::Unknown;
    } else if (isCall(*User) || isa<CXXForRangeStmt>(User)) {
      return callsToolkit(*User) ? Access::Read : Access::Lent;
    } else if (!isa<ParenExpr, CastExpr, MemberExpr, ArraySubscriptExpr,
                    ConditionalOperator>(User)) {
      return isa<DeclStmt, ReturnStmt, LambdaExpr, CXXConstructExpr>(User)
                 ? Access::Aliased
                 : Access::Unknown;
    }
  }
  // A member's initializer has no statement around it.
  return cast<Expr>(Path.back())->isGLValue() ? Access::Unknown : Access::Read;
}

/// Calls `Visit` with each expression that evaluating `Root` involves.
static void forEachEvaluated(const Stmt &Root,
                             function_ref<void(const Stmt &)> Visit) {
  for (SmallVector<const Stmt *> Pending = {&Root}; !Pending.empty();) {
    const Stmt *Next = Pending.pop_back_val();
    if (!Next || isa<UnaryExprOrTypeTraitExpr>(Next))
      continue;
    Visit(*Next);
    if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(Next))
      Pending.push_back(Default->getExpr());
    else if (const auto *Member = dyn_cast<CXXDefaultInitExpr>(Next))
      Pending.push_back(Member->getExpr());
    else if (const auto *Lambda = dyn_cast<LambdaExpr>(Next))
      llvm::append_range(Pending, Lambda->capture_inits());
    else
      llvm::append_range(Pending, Next->children());
  }
}

static bool isPure(const Expr &E, unsigned Depth) {
  auto OnlyReturns = [&](const FunctionDecl &Callee) {
    const auto *Body = dyn_cast_or_null<CompoundStmt>(Callee.getBody());
    const auto *Return = Body && Body->size() == 1
                             ? dyn_cast<ReturnStmt>(Body->body_front())
                             : nullptr;
    return Depth < 8 && Return && Return->getRetValue() &&
           isPure(*Return->getRetValue(), Depth + 1);
  };
  bool Pure = !E.containsErrors() && !E.isTypeDependent();
  forEachEvaluated(E, [&](const Stmt &S) {
    if (const auto *Call = dyn_cast<CallExpr>(&S))
      Pure = Pure && resolutionOf(*Call) <= Resolution::Converting &&
             OnlyReturns(*Call->getDirectCallee());
    else if (const auto *Made = dyn_cast<CXXConstructExpr>(&S))
      Pure &= Made->getConstructor()->isTrivial();
    else if (const auto *Unary = dyn_cast<UnaryOperator>(&S))
      Pure &= !Unary->isIncrementDecrementOp();
    else if (const auto *Binary = dyn_cast<BinaryOperator>(&S))
      Pure &= !Binary->isAssignmentOp();
    else
      Pure &= !isa<CXXNewExpr, CXXDeleteExpr, CXXThrowExpr, StmtExpr>(S);
  });
  return Pure;
}

bool isPure(const Expr &E) { return isPure(E, 0); }

LaunchFact describeLaunch(const CUDAKernelCallExpr &Launch) {
  LaunchFact Result{{},
                    {},
                    resolutionOf(Launch) == Resolution::Unresolved
                        ? Resolution::Unresolved
                        : Resolution::Exact};
  auto AddCallee = [&](const FunctionDecl &Callee) {
    const NamedDecl *Named =
        isa<CXXConstructorDecl>(Callee)
            ? cast<NamedDecl>(cast<CXXMethodDecl>(Callee).getParent())
            : &Callee;
    const auto *Method = dyn_cast<CXXMethodDecl>(Named);
    const std::string Class =
        Method && Method->getIdentifier() &&
                Method->getParent()->getIdentifier()
            ? (Method->getParent()->getName() + "::").str()
            : "";
    if (!Callee.isTrivial())
      Result.Callees.push_back(isa<CXXConversionDecl>(Named)
                                   ? "operator"
                                   : Class + Named->getNameAsString());
  };
  bool HasIndirectCall = false;
  for (const Expr *Argument : Launch.arguments()) {
    Result.IsScalar.push_back(!Argument->isInstantiationDependent() &&
                              !Argument->containsErrors() &&
                              Argument->getType()->isScalarType());
    forEachEvaluated(*Argument, [&](const Stmt &S) {
      if (const auto *Made = dyn_cast<CXXConstructExpr>(&S))
        AddCallee(*Made->getConstructor());
      const auto *Call = dyn_cast<CallExpr>(&S);
      if (Call && resolutionOf(*Call) == Resolution::Indirect)
        HasIndirectCall = true;
      else if (Call && Call->getDirectCallee())
        AddCallee(*Call->getDirectCallee());
    });
  }
  if (HasIndirectCall)
    Result.How = Resolution::Indirect;
  sortUnique(Result.Callees);
  const CallExpr *Config = Launch.getConfig();
  Result.StreamIsPure =
      Config && Config->getNumArgs() == 4 && isPure(*Config->getArg(3));
  return Result;
}

bool hasWrongArity(const CallExpr &Call) {
  if (!Call.isTypeDependent() ||
      llvm::any_of(Call.arguments(), llvm::IsaPred<PackExpansionExpr>))
    return false;
  SmallVector<const NamedDecl *> Candidates;
  const Expr *Callee = Call.getCallee()->IgnoreParenImpCasts();
  if (const auto *Named = dyn_cast<DeclRefExpr>(Callee))
    Candidates.push_back(Named->getDecl());
  else if (const auto *Overloads = dyn_cast<OverloadExpr>(Callee))
    llvm::append_range(Candidates, Overloads->decls());
  return !Candidates.empty() && !isa<CXXOperatorCallExpr>(Call) &&
         llvm::none_of(Candidates, [&](const NamedDecl *Next) {
           const FunctionDecl *F = Next->getUnderlyingDecl()->getAsFunction();
           return !F || F->isInvalidDecl() ||
                  (Call.getNumArgs() >= F->getMinRequiredArguments() &&
                   (Call.getNumArgs() <= F->getNumParams() || F->isVariadic() ||
                    llvm::any_of(F->parameters(), [](const ParmVarDecl *P) {
                      return P->isParameterPack();
                    })));
         });
}

} // namespace texmigrate
