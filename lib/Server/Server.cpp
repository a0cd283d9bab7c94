#include "Server/Server.h"
bool texmigrate::serve(std::FILE*, raw_ostream&, bool){return false;}
