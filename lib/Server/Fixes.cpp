#include "Server/Fixes.h"
#include "Output/Write.h"
#include "Support/Json.h"

namespace texmigrate {

static json::Object command(StringRef Name, StringRef Title,
                            json::Array Arguments) {
  return json::Object{{"title", asUtf8(Title)},
                      {"command", Name},
                      {"arguments", std::move(Arguments)}};
}

static Expected<std::vector<FileChange>> changesOf(const Action &Fix,
                                                   const Query &Asked) {
  Expected<std::vector<FileChange>> Changes = Fix.Changes();
  if (!Changes)
    return Changes;
  if (Changes->empty())
    return makeError("nothing here can be converted");
  if (Error Failure = checkPositions(*Changes, Asked.Open))
    return Failure;
  return Changes;
}

Expected<json::Object> Fixes::editOf(const Action &Fix, const Query &Asked) {
  Expected<std::vector<FileChange>> Changes = changesOf(Fix, Asked);
  if (!Changes)
    return Changes.takeError();
  const std::string Neighbour = spelledPathOf(Asked.Open.at(Asked.Path).Uri);
  ClientEdit Made =
      toClientEdit(*Changes, Asked.Open, Client, [&](StringRef Path) {
        return Asked.Roots.spell(Path, Neighbour);
      });
  json::Object Result{{"edit", std::move(Made.Edit)}};
  json::Array Paths;
  for (const FileChange &Change : Made.ForServer) {
    Promised[asUtf8(Change.Path)] = Change;
    Paths.push_back(asUtf8(Change.Path));
  }
  if (!Paths.empty())
    Result["command"] =
        command(CreateCommand, "Create the shim", std::move(Paths));
  else if (!Client.SaveCommand.empty())
    Result["command"] = command(
        Client.SaveCommand, "Save the files together",
        json::Array{json::Object{{"created", std::move(Made.Created)},
                                 {"changed", std::move(Made.Changed)}}});
  return Result;
}

json::Array Fixes::list(Workspace &Work, const Query &Asked) {
  const Document &In = Asked.Open.at(Asked.Path);
  // An edit that is made when it is chosen cannot go stale while the menu is
  // open.
  const bool IsDeferred = Client.ResolvesEdits || !Client.TakesActions;
  json::Array Result;
  for (const Action &Fix : actionsAt(Work, Asked.Path, Asked.Begin, Asked.End,
                                     /*ForTitles=*/IsDeferred)) {
    json::Object Origin{{"title", asUtf8(Fix.Title)},
                        {"uri", In.Uri},
                        {"version", In.Version},
                        {"range", Asked.Range}};
    Expected<json::Object> Offered = json::Object();
    if (Offered && !IsDeferred)
      Offered = editOf(Fix, Asked);
    else if (Error Failure = Fix.IsSlow ? Error::success()
                                        : changesOf(Fix, Asked).takeError())
      Offered = std::move(Failure);
    if (!Offered) {
      const std::string Reason = asUtf8(toString(Offered.takeError()));
      if (Client.ShowsDisabled)
        Result.push_back(
            json::Object{{"title", asUtf8(Fix.Title)},
                         {"kind", "quickfix"},
                         {"disabled", json::Object{{"reason", Reason}}}});
    } else if (!Client.TakesActions) {
      Result.push_back(
          command(ApplyCommand, Fix.Title, json::Array{std::move(Origin)}));
    } else {
      (*Offered)["title"] = asUtf8(Fix.Title);
      (*Offered)["kind"] = "quickfix";
      if (Client.PrefersActions)
        (*Offered)["isPreferred"] = Fix.IsPreferred;
      if (IsDeferred)
        (*Offered)["data"] = std::move(Origin);
      Result.push_back(std::move(*Offered));
    }
  }
  return Result;
}

Expected<json::Object> Fixes::resolve(Workspace &Work, const Query &Asked,
                                      const json::Value &Title) {
  for (const Action &Fix : actionsAt(Work, Asked.Path, Asked.Begin, Asked.End))
    if (Title == asUtf8(Fix.Title))
      return editOf(Fix, Asked);
  return makeError("this conversion is not possible after all, or the code has "
                   "changed; `texmigrate rewrite` says why");
}

Error Fixes::createFiles(const json::Array &Paths) {
  std::vector<FileChange> Changes;
  for (const json::Value &Path : Paths)
    if (const auto Known = Promised.find(Path.getAsString().value_or(""));
        Known != Promised.end())
      Changes.push_back(Promised.extract(Known).mapped());
  return writeChanges(Changes);
}

} // namespace texmigrate
