// The shim's nvrtc.h, which holds texshim.h as a string and so is generated.

#ifndef TEXMIGRATE_STRINGS_NVRTCHEADER_H
#define TEXMIGRATE_STRINGS_NVRTCHEADER_H

#include <string>

namespace texmigrate {

std::string makeNvrtcHeader();

} // namespace texmigrate

#endif
