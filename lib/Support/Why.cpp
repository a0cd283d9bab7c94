#include "Support/Why.h"
#include "Support/Diagnostic.h"

namespace texmigrate {

ArrayRef<WhyText> allReasons() {
  static constexpr WhyText Table[] = {
#define NOT_PARAMETER(Name, Text) {#Name, Text},
#define NOT_PLAIN(Name, Text) {#Name, Text},
#define LEFT(Name, Code, Text, Fix) {#Name, Text, code::Code, Fix},
#include "Support/Reasons.def"
  };
  return Table;
}

} // namespace texmigrate
