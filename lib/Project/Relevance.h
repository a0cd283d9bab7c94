// Decides which of the walked files are source code of the project, by the
// names that includes spell. It errs towards keeping a file.

#ifndef TEXMIGRATE_PROJECT_RELEVANCE_H
#define TEXMIGRATE_PROJECT_RELEVANCE_H

#include "Project/Tree.h"

namespace texmigrate {

class Relevance {
public:
  Relevance(const Tree &Reader, std::vector<SourceFile *> &Files)
      : Reader(Reader), Files(Files) {}

  /// A file is source code, whatever its extension, if source code includes it.
  /// The headers of an ignored folder are also only read then.
  Error readIncludedFiles();

  /// Drops the files of ignored folders that neither lead to the project's own
  /// nor are included by what is kept.
  void dropStrayFiles();

private:
  const Tree &Reader;
  std::vector<SourceFile *> &Files;
};

} // namespace texmigrate

#endif
