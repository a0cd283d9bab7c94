// Functions that take other parameters now. The fix calls a helper that has the
// old parameters, and passes on what the toolkit's version wants.

#include "Fixups/DeclaredType.h"
#include "Fixups/Helpers.h"
#include "Fixups/Rules.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {
namespace {

struct Signature {
  StringRef Name;
  StringRef OldParameters;
  StringRef NewArguments; ///< `location` is made from the parameter `device`.
  bool LastIsOptional = false; ///< In C++, where it defaults to 0.
  unsigned Since = 13000;

  bool isDriver() const { return !Name.starts_with("cuda"); }
  bool takesLocation() const { return NewArguments.contains("location"); }
};

} // namespace

constexpr llvm::StringLiteral Topic = "changed parameters";

static constexpr Signature Table[] = {
    {"cuCtxCreate", "CUcontext *context, unsigned int flags, CUdevice device",
     "context, NULL, flags, device"},
    {"cudaMemAdvise",
     "const void *data, size_t size, enum cudaMemoryAdvise advice, int device",
     "data, size, advice, location"},
    {"cudaMemPrefetchAsync",
     "const void *data, size_t size, int device, cudaStream_t stream",
     "data, size, location, 0, stream", true},
    {"cuMemAdvise",
     "CUdeviceptr data, size_t size, CUmem_advise advice, CUdevice device",
     "data, size, advice, location"},
    {"cuMemPrefetchAsync",
     "CUdeviceptr data, size_t size, CUdevice device, CUstream stream",
     "data, size, location, 0, stream"},
    {"cudaGraphAddDependencies",
     "cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t "
     "*to, size_t count",
     "graph, from, to, NULL, count"},
    {"cudaGraphRemoveDependencies",
     "cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t "
     "*to, size_t count",
     "graph, from, to, NULL, count"},
    {"cudaGraphGetEdges",
     "cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to, size_t "
     "*count",
     "graph, from, to, NULL, count"},
    {"cudaGraphNodeGetDependencies",
     "cudaGraphNode_t node, cudaGraphNode_t *nodes, size_t *count",
     "node, nodes, NULL, count"},
    {"cudaGraphNodeGetDependentNodes",
     "cudaGraphNode_t node, cudaGraphNode_t *nodes, size_t *count",
     "node, nodes, NULL, count"},
    {"cuGraphAddDependencies",
     "CUgraph graph, const CUgraphNode *from, const CUgraphNode *to, size_t "
     "count",
     "graph, from, to, NULL, count"},
    {"cuGraphRemoveDependencies",
     "CUgraph graph, const CUgraphNode *from, const CUgraphNode *to, size_t "
     "count",
     "graph, from, to, NULL, count"},
    {"cuGraphGetEdges",
     "CUgraph graph, CUgraphNode *from, CUgraphNode *to, size_t *count",
     "graph, from, to, NULL, count"},
    {"cuGraphNodeGetDependencies",
     "CUgraphNode node, CUgraphNode *nodes, size_t *count",
     "node, nodes, NULL, count"},
    {"cuGraphNodeGetDependentNodes",
     "CUgraphNode node, CUgraphNode *nodes, size_t *count",
     "node, nodes, NULL, count"},
    {"cudaStreamUpdateCaptureDependencies",
     "cudaStream_t stream, cudaGraphNode_t *nodes, size_t count, unsigned int "
     "flags",
     "stream, nodes, NULL, count, flags", true},
    {"cuStreamUpdateCaptureDependencies",
     "CUstream stream, CUgraphNode *nodes, size_t count, unsigned int flags",
     "stream, nodes, NULL, count, flags"},
    {"cuGetProcAddress",
     "const char *symbol, void **function, int version, cuuint64_t flags",
     "symbol, function, version, flags, NULL", false, 12000},
};

static SmallVector<StringRef> parameterNames(const Signature &Changed) {
  SmallVector<StringRef> Names;
  for (const StringRef Parameter : llvm::split(Changed.OldParameters, ','))
    Names.push_back(Parameter.substr(Parameter.find_last_of(" *") + 1));
  return Names;
}

static std::string versionTest(const Signature &Changed) {
  return (Changed.isDriver() ? "CUDA_VERSION >= " : "CUDART_VERSION >= ") +
         std::to_string(Changed.Since);
}

static Helper helperFor(const Signature &Changed) {
  const bool IsDriver = Changed.isDriver();
  std::string Location;
  if (Changed.takesLocation())
    Location = IsDriver ? "  CUmemLocation location = {device == CU_DEVICE_CPU "
                          "? CU_MEM_LOCATION_TYPE_HOST : "
                          "CU_MEM_LOCATION_TYPE_DEVICE, device};\n"
                        : "  struct cudaMemLocation location = {device == "
                          "cudaCpuDeviceId ? cudaMemLocationTypeHost : "
                          "cudaMemLocationTypeDevice, device};\n";
  const std::string Name = Changed.Name.str() + "Compat",
                    Return = "  return " + Changed.Name.str() + "(";
  return {
      Name, IsDriver ? "cuda.h" : "cuda_runtime_api.h",
      Changed.Name.str() + " with the parameters that it used to have.",
      (IsDriver ? "static inline CUresult " : "static inline cudaError_t ") +
          Name + "(" + Changed.OldParameters.str() + ") {\n" +
          byVersion(versionTest(Changed),
                    Location + Return + Changed.NewArguments + ");",
                    Return + llvm::join(parameterNames(Changed), ", ") + ");") +
          "}\n"};
}

/// Whether the argument is the struct that took a device number's place.
static bool isLocation(const Sources &All, FileId File, TokenRange Argument) {
  const Lexed &Code = All[File];
  const TokenId Name = lastNameOf(Code, Argument.Last);
  auto NamesType = [](StringRef Word) {
    return isOneOf(Word, {"cudaMemLocation", "CUmemLocation"});
  };
  if (Code.is(Argument.Last, "}"))
    return true;
  if (Code.is(Name, "id"))
    return false;
  const TypeWords Type = declaredType(All, {File, Name});
  if (!Type.empty() || !Name)
    return llvm::any_of(Type, NamesType);
  // Of unknown type, it is taken for one in a file that knows the new struct.
  return llvm::any_of(
      std::array{"cudaMemLocation", "CUmemLocation"}, [&](StringRef Struct) {
        return llvm::any_of(All.occurrences(File, Struct), [&](TokenId T) {
          const Scope *Around = Code.enclosing(T, Scope::Function);
          return !Around || !Code.text(Around->Name).ends_with("Compat");
        });
      });
}

static bool isEdgeData(const Sources &All, FileId File, TokenRange Argument) {
  return All[File].isAny(Argument.Last, {"NULL", "nullptr"}) ||
         !All.occurrences(File, "cudaGraphEdgeData").empty();
}

static void findCalls(SourceSearch &Search, const Signature &Changed) {
  const SmallVector<StringRef> Parameters = parameterNames(Changed);
  const size_t Device = llvm::find(Parameters, "device") - Parameters.begin();
  const Helper Wrapper = helperFor(Changed);
  HelperPlacer Placer(Search, Wrapper);
  std::vector<Place> Uses = Search.uses(Changed.Name);
  // The old macro stood for this name, which is no longer declared.
  if (Changed.Name == "cuCtxCreate")
    llvm::append_range(Uses, Search.uses("cuCtxCreate_v2"));
  llvm::sort(Uses);
  for (const Place At : Uses) {
    const Lexed &Code = Search.All[At.File];
    const std::optional<CallSyntax> Call = callAfter(Code, At.Token);
    if (!Call)
      continue;
    auto Arguments = Code.items(Call->Open, Call->Close, /*Angles=*/true);
    const bool OmitsLast =
        Changed.LastIsOptional && Arguments.size() + 1 == Parameters.size();
    if ((Arguments.size() != Parameters.size() && !OmitsLast) ||
        (Changed.takesLocation() &&
         isLocation(Search.All, At.File, Arguments[Device])))
      continue;
    // The new form may leave out its last argument too, and then has as many.
    if (Changed.LastIsOptional && !OmitsLast && !Changed.takesLocation() &&
        isEdgeData(Search.All, At.File, Arguments[2]))
      continue;
    std::vector<Edit> Fix = {replacing(Code, At.Token, Wrapper.Name)};
    if (OmitsLast)
      Fix.push_back(replacing(Code, Call->Close, ", 0)"));
    Search
        .report(At, Topic,
                "pass (" + Changed.NewArguments + ") under #if " +
                    versionTest(Changed))
        .Fix = Placer.complete(At, std::move(Fix));
  }
}

void findChangedSignatures(SourceSearch &Search) {
  for (const Signature &Changed : Table)
    findCalls(Search, Changed);
  for (const Place At : Search.uses("cuCtxCreate_v2"))
    // A project's copy of cuda.h has the old macro too.
    if (!callAfter(Search.All[At.File], At.Token) &&
        !Search.isMacro(At.File, "cuCtxCreate"))
      Search.report(At, Topic,
                    "use a function of your own, which calls "
                    "cuCtxCreate(context, NULL, flags, device) under #if "
                    "CUDA_VERSION >= 13000");
  for (const Place At : Search.uses("cuCtxCreate_v3"))
    Search.report(At, Topic,
                  "pass the affinities to cuCtxCreate in a CUctxCreateParams "
                  "under #if CUDA_VERSION >= 13000");
}

} // namespace texmigrate
