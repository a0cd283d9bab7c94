// Threads handles through parameter and argument lists.
//
// Handles stand in the order in which their textures are declared, also among
// those of an earlier run. So converting textures one by one, in any order,
// gives the same text as converting them at once.

#include "Rewrite/Emitter.h"
#include "Scan/Handles.h"
#include "Scan/KernelUses.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {
namespace {

class ListRewriter {
public:
  ListRewriter(
      Emitter &Out, Place List, const ListChange &Change,
      const llvm::StringMap<std::vector<const Declaration *>> &Converted)
      : Out(Out), File(List.File), Code(Out.All[File]), Change(Change),
        Converted(Converted), Open(List.Token), Close(Code.closing(Open)) {}

  void run() {
    const TokenId First = Code.next(Open), Last = Code.prev(Close);
    if (First == Close ||
        (Change.IsDeclaration && First == Last && Code.is(First, "void"))) {
      const std::string Text =
          llvm::join(llvm::map_range(Change.Items,
                                     [](const ListChange::Item &I) {
                                       return StringRef(I.Text);
                                     }),
                     ", ");
      return First == Close ? Out.Edits.insertAfter({File, Open}, Text)
                            : Out.Edits.replace({File, First}, Text);
    }
    Items = Code.items(Open, Close, true);
    if (Code.is(Last, ","))
      Items.pop_back();
    if (const size_t Needed = Items.size() + Change.Items.size();
        lengthOfArray(Code, Open).value_or(Needed) < Needed)
      Out.Edits.replace({File, Open - 3}, Twine(Needed));
    Separator = separator();
    respaceHandles();
    for (const ListChange::Item &Added : Change.Items) {
      size_t Position = Change.AtFront ? 0 : Items.size();
      while (Change.AtFront && Position < Items.size() &&
             rankOf(Items[Position]) && rankOf(Items[Position]) < Added.Rank)
        ++Position;
      while (!Change.AtFront && Position && rankOf(Items[Position - 1]) &&
             rankOf(Items[Position - 1]) > Added.Rank)
        --Position;
      if (!Added.Statement.empty())
        addStatements(Added, Position);
      // An #if may take the item away.
      const bool IsConditional =
          Position < Items.size() &&
          Code[Items[Position].First].Branch != Code[Open].Branch;
      if (IsConditional && Change.AtFront)
        Out.Edits.insertAfter({File, Code.prev(Items[Position].First)},
                              Added.Text + ",");
      else if (Position < Items.size() && !IsConditional)
        Out.Edits.insertBefore({File, Items[Position].First},
                               Added.Text + "," + Separator);
      else
        Appended.push_back(Added.Text);
    }
    if (!Appended.empty())
      append(Last);
  }

private:
  /// The converted texture whose handle an existing item is, if any.
  const Declaration *rankOf(TokenRange Item) const {
    // A launch's argument that only names a texture was there before.
    if (Change.IsLaunch && !Code.is(Item.Last, ")"))
      return nullptr;
    const auto Known =
        Converted.find(handleNameOf(Code, Item, Change.IsDeclaration));
    for (const Declaration *Declared : Known == Converted.end()
                                           ? ArrayRef<const Declaration *>()
                                           : ArrayRef(Known->second))
      if (llvm::binary_search(Out.All.companions(File), Declared->File))
        return Declared;
    return nullptr;
  }

  /// The handles' variables stand in the order of their items.
  void addStatements(const ListChange::Item &Added, size_t Position) {
    const auto [Declaration, Setting] =
        Position < Items.size() && rankOf(Items[Position])
            ? statementsOfHandle(Code, Items[Position])
            : HandleStatements();
    Out.Edits.addStatementBefore(
        {File, Declaration ? Declaration.First
                           : Code.statementStart(Code.prev(Open))},
        Added.Statement);
    if (Added.SetBefore)
      Out.Edits.addStatementBefore(
          {File, Close < Setting.First && Setting.Last < Added.SetBefore &&
                         onlySetsHandles({Setting.First, Added.SetBefore - 1})
                     ? Setting.First
                     : Added.SetBefore},
          Added.Setting);
  }

  bool onlySetsHandles(TokenRange Tokens) const {
    return llvm::all_of(
        llvm::seq_inclusive(Tokens.First, Tokens.Last), [&](TokenId T) {
          return Code.wholeStatementStart(T) != T ||
                 (Code.text(T).contains(HandleSuffix) && Code.is(T + 1, "="));
        });
  }

  /// A list with one item on each line goes on that way.
  std::string separator() const {
    const auto Own = llvm::filter_to_vector(
        Items, [&](TokenRange Item) { return !rankOf(Item); });
    const bool OnePerLine =
        Own.size() > 1 && !Code.macroAround(Open) &&
        llvm::all_of(llvm::drop_begin(Own), [&](TokenRange I) {
          return I && Out.Edits.startsLine({File, I.First});
        });
    return OnePerLine ? Out.Edits.newLineLike({File, Own.back().First}) : " ";
  }

  /// Takes out the line breaks that an earlier run put between the handles, so
  /// that all of them are wrapped anew.
  void respaceHandles() {
    for (const auto &[Left, Right] :
         llvm::zip(Items, llvm::drop_begin(Items))) {
      if (!Left || !Right || !rankOf(Change.AtFront ? Left : Right))
        continue;
      const unsigned Start = Code.end(Right.First - 1),
                     End = Code[Right.First].Offset;
      if (Code.is(Right.First - 1, ",") && Start < End &&
          Code.Source.slice(Start, End).trim().empty())
        Out.Edits.replace(File, Start, End, Separator);
    }
  }

  void append(TokenId Last) {
    const std::string Text = llvm::join(Appended, "," + Separator);
    if (Code.is(Last, ",")) {
      const unsigned End =
          Out.Edits.endOfLineAfter({File, Last}).value_or(Code.end(Last));
      const bool HasComment = End != Code.end(Last) && Separator == " ";
      const unsigned At = HasComment ? Code.end(Last) : End;
      return Out.Edits.replace(File, At, At, Separator + Text + ",");
    }
    if (Last + 1 != Close)
      return Out.Edits.insertBefore({File, Close}, ", " + Text);
    // The last item keeps the comment on its line.
    if (const std::optional<unsigned> End =
            Out.Edits.endOfLineAfter({File, Last});
        End && Separator != " ") {
      Out.Edits.insertAfter({File, Last}, ",");
      return Out.Edits.replace(File, *End, *End, Separator + Text);
    }
    const StringRef Between =
        Code.Source.slice(Code.end(Last), Code[Close].Offset).rtrim();
    const unsigned End =
        Code.end(Last) + (Between.ends_with("*/") && !Between.contains("//")
                              ? Between.size()
                              : 0);
    Out.Edits.replace(File, End, End, "," + Separator + Text);
  }

  Emitter &Out;
  const FileId File;
  const Lexed &Code;
  const ListChange &Change;
  const llvm::StringMap<std::vector<const Declaration *>> &Converted;
  const TokenId Open, Close;
  SmallVector<TokenRange, 4> Items;
  std::string Separator;
  std::vector<std::string> Appended;
};

} // namespace

void rewriteLists(Emitter &Out) {
  llvm::StringMap<std::vector<const Declaration *>> Converted;
  if (Out.Lists.empty())
    return;
  // A handle gives no order where some lists have another in its place.
  const HandleTracer Tracer(Out.All, Out.Found);
  for (const Texture &Next : Out.Found.ConvertedTextures)
    if (!Tracer.trace(Next).HasStandIns)
      for (const Declaration &Declared : Out.Found.declarationsOf(Next))
        Converted[Next.Name].push_back(&Declared);
  for (auto &[Open, Change] : Out.Lists) {
    llvm::stable_sort(Change.Items,
                      [](const ListChange::Item &A, const ListChange::Item &B) {
                        return A.Rank < B.Rank;
                      });
    ListRewriter(Out, Open, Change, Converted).run();
  }
}

} // namespace texmigrate
