// The commands. Each returns whether something remains for a person, or why it
// could not do its job.

#ifndef TEXMIGRATE_TOOLS_COMMANDS_H
#define TEXMIGRATE_TOOLS_COMMANDS_H

#include "Arguments.h"
#include "Engine/Engine.h"

namespace texmigrate {

Expected<bool> runRewrite(const Arguments &Given);
Expected<bool> runCheck(const Arguments &Given);
Expected<bool> runVerify(const Arguments &Given);
Expected<bool> runExplain(const Arguments &Given);
Expected<bool> runLsp(const Arguments &Given);

/// Fails if the paths hold no source file.
Expected<std::unique_ptr<Workspace>> openWorkspace(Expected<Project> Input);

/// On a terminal, once the work has taken a moment.
Progress showProgress(StringRef Verb);

} // namespace texmigrate

#endif
