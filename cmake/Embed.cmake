# Writes OUTPUT, which defines embeddedFiles() with the FILES under ROOT.
set(entries "")
foreach(name IN LISTS FILES)
  file(READ "${ROOT}/${name}" hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND entries "    {\"${name}\", \"${escaped}\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"Support/Embedded.h\"
llvm::ArrayRef<texmigrate::EmbeddedFile> texmigrate::embeddedFiles() {
  static constexpr EmbeddedFile Files[] = {
${entries}  };
  return Files;
}
")
