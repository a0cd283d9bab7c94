// Threads handles through parameter and argument lists.
//
// Handles stand in the order in which their textures are declared, also among
// those of an earlier run. So converting textures one by one, in any order,
// gives the same text as converting them at once.

#include "Rewrite/Rewrite.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {
namespace {

struct ListItem {
  const Declaration *Rank; ///< Declarations are sorted.
  std::string Text;
};

struct ListChange {
  bool Leading = false, IsDeclaration = false;
  std::vector<ListItem> Items;
};

class ListRewriter {
public:
  ListRewriter(
      Rewrite &Job, Place Name, const ListChange &Change,
      const llvm::StringMap<std::vector<const Declaration *>> &Converted)
      : Job(Job), File(Name.File), Code(Job.All[File]), Change(Change),
        Converted(Converted),
        Call(callAfter(Code, Name.Token).value_or(CallSyntax())) {}

  void run() {
    const TokenId First = Code.next(Call.Open), Last = Code.prev(Call.Close);
    if (First == Call.Close ||
        (Change.IsDeclaration && First == Last && Code.is(First, "void"))) {
      const std::string Text = llvm::join(
          llvm::map_range(Change.Items,
                          [](const ListItem &I) { return StringRef(I.Text); }),
          ", ");
      return First == Call.Close
                 ? Job.Edits.insertAfter({File, Call.Open}, Text)
                 : Job.Edits.replace({File, First}, Text);
    }
    Items = Code.items(Call.Open, Call.Close, true);
    for (const ListItem &Added : Change.Items) {
      size_t Position = Change.Leading ? 0 : Items.size();
      while (Change.Leading && Position < Items.size() &&
             rankOf(Items[Position]) && rankOf(Items[Position]) < Added.Rank)
        ++Position;
      while (!Change.Leading && Position && rankOf(Items[Position - 1]) &&
             rankOf(Items[Position - 1]) > Added.Rank)
        --Position;
      if (Position < Items.size())
        Job.Edits.insertBefore({File, Items[Position].First},
                               Added.Text + "," + separator());
      else
        Appended.push_back(Added.Text);
    }
    if (!Appended.empty())
      append(Last);
  }

private:
  /// The converted texture whose handle an existing item is, if any.
  const Declaration *rankOf(TokenRange Item) const {
    TokenId Name = Item.Last;
    if (Code.is(Name, ")") &&
        Code.is(Code.calleeOf(Code[Name].Bracket), "object"))
      Name = Code.prev(Code.prev(Code.calleeOf(Code[Name].Bracket)));
    else if (!Change.IsDeclaration &&
             (Call.ConfigOpen || Item.First != Item.Last))
      return nullptr;
    StringRef Text = Code.text(Name);
    if (Change.IsDeclaration) {
      if (!Code.isAny(Item.First, {"cudaTextureObject_t", "cudaSurfaceObject_t",
                                   "texshim", "decltype"}) &&
          Item.Last != Item.First + 1)
        return nullptr;
      // An overload that has no use for the handle names it in a comment.
      if (StringRef After = Code.Source.substr(Code.end(Item.Last));
          After.consume_front(" /*"))
        Text = After.split('*').first;
    }
    const auto Known = Converted.find(Text);
    for (const Declaration *Declared : Known == Converted.end()
                                           ? ArrayRef<const Declaration *>()
                                           : ArrayRef(Known->second))
      if (llvm::binary_search(Job.All.companions(File), Declared->File))
        return Declared;
    return nullptr;
  }

  /// A list with one item on each line goes on that way.
  std::string separator() const {
    const bool OnePerLine =
        Items.size() > 1 && !Code.macroAround(Call.Open) &&
        llvm::all_of(llvm::drop_begin(Items), [&](TokenRange I) {
          return I && Job.Edits.startsLine({File, I.First});
        });
    return OnePerLine ? Job.Edits.newLineLike({File, Items.back().First}) : " ";
  }

  void append(TokenId Last) {
    const std::string Separator = separator(),
                      Text = llvm::join(Appended, "," + Separator);
    if (Last + 1 != Call.Close)
      return Job.Edits.insertBefore({File, Call.Close}, ", " + Text);
    // The last item keeps the comment on its line.
    if (const std::optional<unsigned> End =
            Job.Edits.endOfLineAfter({File, Last});
        End && Separator != " ") {
      Job.Edits.insertAfter({File, Last}, ",");
      return Job.Edits.replace(File, *End, *End, Separator + Text);
    }
    const StringRef Between =
        Code.Source.slice(Code.end(Last), Code[Call.Close].Offset).rtrim();
    const unsigned End =
        Code.end(Last) + (Between.ends_with("*/") && !Between.contains("//")
                              ? Between.size()
                              : 0);
    Job.Edits.replace(File, End, End, "," + Separator + Text);
  }

  Rewrite &Job;
  const FileId File;
  const Lexed &Code;
  const ListChange &Change;
  const llvm::StringMap<std::vector<const Declaration *>> &Converted;
  const CallSyntax Call;
  SmallVector<TokenRange, 4> Items;
  std::vector<std::string> Appended;
};

} // namespace

static std::string objectCall(const Lexed &Code, TokenId Kernel) {
  const TokenRange Stream =
      streamOf(Code, callAfter(Code, Kernel).value_or(CallSyntax()));
  return ".object(" + (Stream ? Code.spell(Stream) : "") + ")";
}

static void rewriteDeviceUses(Rewrite &Job, const Threading &Threads,
                              bool IsParameter) {
  for (const auto &[Fetch, Type] : Threads.FetchTypes)
    Job.Edits.insertAfter(
        Fetch, "<" + Type + (StringRef(Type).ends_with(">") ? " >" : ">"));
  for (const Place At : Threads.DeviceUses)
    if (const TokenId Start = Job.All[At.File].qualifiedStart(At.Token);
        Start != At.Token && IsParameter)
      Job.Edits.replace(At.File, Job.All.offset({At.File, Start}),
                        Job.All.offset(At), "");
}

/// A texture that is itself a launch's argument is copied anyway; only a stream
/// has to be named.
static void rewriteLaunchArguments(Rewrite &Job, const Threading &Threads) {
  for (const Place At : Threads.LaunchArguments) {
    const Lexed &Code = Job.All[At.File];
    TokenId Kernel = Code[At.Token].Bracket;
    while (Kernel && !Code.is(Kernel, "<<<"))
      Kernel = Code.prev(Kernel);
    if (const std::string Call = objectCall(Code, Code.prev(Kernel));
        Call != ".object()")
      Job.Edits.insertAfter(At, Call);
  }
}

void rewriteSignatures(Rewrite &Job) {
  llvm::StringMap<std::vector<const Declaration *>> Converted;
  for (const Declaration &Next : Job.Found.Declarations)
    if (Job.Found.isConverted(Next))
      Converted[Next.Identifier].push_back(&Next);

  std::map<Place, ListChange> Lists;
  std::set<const Threading *> Done;
  for (const auto &[Chosen, Next] :
       llvm::zip(Job.Decided.Textures, Job.Found.Textures)) {
    if (!Chosen.Threads || !Done.insert(Chosen.Threads.get()).second)
      continue;
    const Threading &Threads = *Chosen.Threads;
    rewriteDeviceUses(Job, Threads, Chosen.Takes == Form::Parameter);
    if (Chosen.Takes != Form::Parameter)
      continue;
    rewriteLaunchArguments(Job, Threads);
    auto Add = [&](Place At, bool IsDeclaration, std::string Text) {
      ListChange &List = Lists[At];
      List.Leading |= Threads.Leading.contains(Job.All.text(At).str());
      List.IsDeclaration = IsDeclaration;
      List.Items.push_back({&Job.Found.first(Next), std::move(Text)});
    };
    for (const auto &[At, Signature] : Threads.Signatures) {
      Add(At, true,
          Threads.ParameterType + (Signature.IsNamed
                                       ? " " + Threads.Name
                                       : " /*" + Threads.Name + "*/"));
      if (StringRef(Threads.ParameterType).starts_with("texshim"))
        Job.Needs[ShimPart::Runtime].insert(At);
    }
    for (const auto &[At, Call] : Threads.Calls)
      Add(At, false,
          !Call.IsLaunch || Chosen.Plain
              ? Threads.Name
              : Call.Variable + objectCall(Job.All[At.File], At.Token));
  }
  for (const auto &[At, Change] : Lists)
    ListRewriter(Job, At, Change, Converted).run();
}

} // namespace texmigrate
