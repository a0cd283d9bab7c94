// The texture becomes a device variable, which a registration ties to the shim.

#include "Rewrite/Emitter.h"
#include "llvm/Support/Regex.h"

namespace texmigrate {

StringRef deviceSpecifiers(GlobalMemory Memory) {
  return Memory == GlobalMemory::Constant ? "__device__ __constant__ "
                                          : "__device__ ";
}

void emit(Emitter &Out, const Cluster &Of, const GlobalForm &Form) {
  if (Out.Settings.Uses == Runtime::None)
    return emitHelperGlobal(Out, Of, Form);
  for (const Declaration *Next : Of.Declarations) {
    const Lexed &Code = Out.All[Next->File];
    const StringRef Specifiers = deviceSpecifiers(Form.Memory);
    if (Next->Lives == Storage::StaticMember) {
      Out.StaticMembers.insert(Of.Name);
      emitStaticMember(Out, Of, *Next);
    } else if (Form.Dropped.contains(Next)) {
      Out.Edits.remove(Next->File, {Next->Head, Code.next(Next->Last)});
    } else if (Form.Shares == Sharing::Copies) {
      Out.Declarations.push_back({Next, Respelling::MakeStatic, Specifiers,
                                  "TEXSHIM_SHARE(" + Next->Identifier + ")"});
    } else {
      const std::string Arguments =
          Next->Arguments ? ", " + Code.spell(Next->Arguments) : "";
      Out.Declarations.push_back(
          {Next,
           followsLinkage(Form.Shares) && Next->IsExtern ? Respelling::ByLinkage
                                                         : Respelling::Keep,
           Specifiers,
           "TEXSHIM_REGISTER(" + Code.spell(Next->Name) + Arguments + ")"});
    }
  }
}

void emitUpdate(Emitter &Out, const Update &After) {
  const FileId File = After.Statement.File;
  // A static member has become a function.
  const bool IsMember = llvm::any_of(Out.StaticMembers, [&](StringRef Name) {
    StringRef Rest = After.Object;
    return Rest.consume_back(Name) &&
           (Rest.empty() || StringRef(":.>").contains(Rest.back()));
  });
  // As in `const_cast<textureReference *>(found)`.
  const std::string Object =
      llvm::Regex("(^|[^:[:alnum:]_])textureReference([^[:alnum:]_])")
          .sub("\\1texshim::TextureReference\\2", After.Object);
  const std::string Call =
      Out.inThisRuntime(Out.shimFunction(File, "texshim::update") + "(" +
                        Object + (IsMember ? "())" : ")"));
  if (After.Goes == Update::BeforeLaunch) {
    const Lexed &Code = Out.All[File];
    const bool IsStatement =
        Code.is(Code.next(After.Last), ";") &&
        !Code[After.Statement.Token].Bracket &&
        Code.isAny(Code.prev(After.Statement.Token),
                   {";", "{", "}", ")", "else"}) &&
        !Code.is(Code.next(Code[Code.prev(After.Statement.Token)].Bracket),
                 "void");
    Out.Edits.insertBefore(After.Statement,
                           (IsStatement ? "" : "(") + Call + ", ");
    if (!IsStatement)
      Out.Edits.insertAfter({File, After.Last}, ")");
  } else if (After.Goes == Update::AfterComma) {
    Out.Edits.insertAfter({File, After.Last}, ", " + Call);
  } else {
    Out.Edits.addStatementAfter(After.Statement, After.Last, Call + ";");
  }
  Out.needShim(After.Statement);
  if (Out.Settings.Uses == Runtime::None)
    Out.Helper.Parts.insert(UpdatePart.str());
}

} // namespace texmigrate
