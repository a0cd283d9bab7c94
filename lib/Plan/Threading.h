// The parameter form: threading a texture's handle from each launch down to
// each fetch.
//
// Every token that could name the texture, or a function whose signature would
// change, must be accounted for, in all branches and macros. One that is not
// ends the attempt with a reason, and the texture takes the global form.
//
// All overloads and specializations of a function change together. Calls then
// resolve as they did before, whatever types another configuration gives them.

#ifndef TEXMIGRATE_PLAN_THREADING_H
#define TEXMIGRATE_PLAN_THREADING_H

#include "Plan/Units.h"

namespace texmigrate {

/// Textures of one name that share code, and so must take one form.
struct Cluster {
  std::string Name;
  std::vector<unsigned> Textures;
  Texture AsOne;
  std::vector<const Declaration *> Declarations;
  std::vector<FileId> Units;
  bool IsSample =
      false;            ///< Only some units, to find a reason against it early.
  bool Escapes = false; ///< Code may reach it without naming it.
};

struct Threading {
  std::string Name;
  std::string ParameterType;
  std::map<Place, std::string>
      FetchTypes; ///< For a plain handle, what fetches must now spell out.
  bool IsTyped = false;

  struct Signature {
    bool IsNamed = false; ///< False if this overload has no use for it.
  };
  std::map<Place, Signature> Signatures; ///< By the function's name token.
  struct Call {
    bool IsLaunch = false;
    std::string Variable; ///< How a launch has to spell the texture.
  };
  std::map<Place, Call> Calls;
  std::set<std::string> Leading; ///< Functions that take it first, because
                                 ///< their lists cannot grow at the end.

  std::set<Place> DeviceUses, HostUses;
  std::set<Place>
      LaunchArguments; ///< Host uses that a launch passes on as they are.
};

struct ThreadingResult {
  std::optional<Threading> Proved;
  std::string Reason;
  bool WantsParse = false; ///< Another parse may change the result.
};

ThreadingResult threadTexture(Sources &All, const Survey &Found, Units &Parsed,
                              const Cluster &Of);

/// The stream of a launch, if it has one that can be evaluated twice.
TokenRange streamOf(const Lexed &Code, const CallSyntax &Launch);

} // namespace texmigrate

#endif
