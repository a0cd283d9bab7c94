// Objects that hold a handle, each beside the nearest program in which the
// handle could be stale or missing.

#include "Convert.h"

namespace texmigrate {
namespace {

// clang-format off

const std::string Apply = "template <class R> __global__ void k(R read, float *p) { *p = read[0]; }\n";
const std::string Reader = "struct S { __device__ float operator[](int) const { return $F; } };\n";

std::string with(const std::string &Classes, const std::string &Host) {
  return "$T " + Classes + Apply + "void run(float *p) { $B; " + Host + " }";
}
std::string doing(const std::string &Host) { return with(Reader, Host); }

#define GO(Object) "k<<<1, 1>>>(" Object ", p);"
#define EXPECT_HAS(Program, Part) EXPECT_PRED_FORMAT2(testing::IsSubstring, Part, convert(Program).Text)

TEST(Holders, GetTheHandleWhereTheyAreMade) {
  EXPECT_HAS(doing(GO("S()")), GO("S(t.object())"));
  EXPECT_HAS(doing("k<<<1, 1, 0, stream>>>(S(), p);"), "S(t.object(stream))");
  EXPECT_HAS(doing("S s;" GO("s")), "S s(t.object());" GO("s"));
  EXPECT_HAS(doing("typedef S Same; Same s{};" GO("s")), "Same s{t.object()};");
  EXPECT_HAS(with("struct S { int a; __device__ float operator[](int) const { return $F; } };", GO("S{1}")),
             "S(int a, cudaTextureObject_t t) : a(a), t(t) {}");
  EXPECT_HAS(with("struct S { int a; __device__ float operator[](int) const { return $F; } };", GO("S()")), ": a(), t(t) {}");
}

TEST(Holders, HaveAPlainHandleUnlessTheTexelTypeHasTwoMeanings) {
  auto Beside = [](const std::string &Alias) {
    return "typedef float real; template <class, int> struct Vec; namespace other {" + Alias + "} texture<real> t;" + Reader + Apply + "void run(float *p) { $B;" GO("S()") "}";
  };
  EXPECT_HAS(Beside("typedef Vec<real, 2> Pair;"), "cudaTextureObject_t t;");
  EXPECT_HAS(Beside("typedef Vec<int, 2> real, Pair;"), "decltype(::t) t;");
}

TEST(Holders, GetItAgainAfterAChange) {
  const char *Again = "s.t = t.object();";
  EXPECT_HAS(doing("S s; $B;" GO("s")), Again);
  EXPECT_HAS(doing("S s; t.normalized = 1;" GO("s")), Again);
  EXPECT_HAS(doing("S s; cudaSetDevice(1);" GO("s")), Again);
  EXPECT_HAS(doing("S s; for (;;) {" GO("s") "$B; }"), Again);
  EXPECT_HAS(doing("S s; again: p++;" GO("s") "$B; goto again;"), Again);
  EXPECT_HAS(doing("S s; worker.join();" GO("s")), Again);
  EXPECT_HAS(doing("S s; delete guard;" GO("s")), Again);
  EXPECT_HAS(with(Reader + "void attach(float *p) { $B; }", "S s; attach(p);" GO("s")), Again);
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, Again, convert(doing("S s;" GO("s") "$B;")).Text);
  EXPECT_HAS(doing("S s; cudaDeviceReset();" GO("s")), Again);
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, Again, convert(doing("S s; if (!p) { cudaDeviceReset(); exit(1); }" GO("s"))).Text);
}

TEST(Holders, AreLaunchedByAKernelWhoseNamesakeBinds) {
  const std::string Namesake = Reader + "void k(float *p) { $B; }";
  EXPECT_EQ(why(with(Namesake, "const S s{};" GO("s"))), std::nullopt);
  EXPECT_EQ(why(with(Namesake, "const S s{}; k(p);" GO("s"))), Why::ObjectMayBeStale);
}

TEST(Holders, SeeAConstructorRebindUnderAnotherName) {
  const std::string Binder = Reader + "struct Binder { Binder(float *p) { $B; } }; typedef Binder Old; using New = Binder;";
  for (const std::string Type : {"Binder", "Old", "New"})
    EXPECT_EQ(why(with(Binder, "S s; " + Type + " b(p);" GO("s"))), Why::ObjectMayBeStale);
  EXPECT_EQ(why("$T" + Binder + Apply + "template <class B> void run(float *p) { S s; B b(p);" GO("s") "} void f() { run<Binder>(0); }"),
            Why::ObjectMayBeStale);
  EXPECT_HAS(with(Reader + "struct Binder { Binder(float *p) { $B; } };", "S s; Binder b(p);" GO("s")), "s.t = t.object();");
}

TEST(Holders, AreNotConvertedToInAnotherBranch) {
  auto Under = [](const std::string &Host) {
    return why("$T struct S { S(int) {} __device__ float operator[](int) const { return $F; } }; __global__ void k(S s, float *p) { *p = s[0]; }"
               "void run(float *p, int n) { $B; S s(1);" GO("s") "\n#ifdef A\n" + Host + "\n#endif\n}");
  };
  EXPECT_EQ(Under(GO("s") GO("S(2)") "S copy = s;"), std::nullopt);
  EXPECT_EQ(Under(GO("2")), Why::FunctorPassedOn);
  EXPECT_EQ(Under("S other = n;"), Why::FunctorPassedOn);
}

TEST(Holders, AreNotKeptAcrossAChange) {
  const std::string Step = Reader + Apply + "bool step(S s, float *p) {" GO("s") "return 1; }";
  EXPECT_EQ(why(doing("const S s{}; $B;" GO("s"))), Why::ObjectMayBeStale);
  EXPECT_EQ(why(doing("S s; auto copy = s; $B;" GO("copy"))), Why::ObjectMayBeStale);
  EXPECT_EQ(why(doing("S s; S &same = s; $B;" GO("same"))), Why::ObjectMayBeStale);
  EXPECT_EQ(why(doing("S s;\n#pragma omp parallel\n{ cudaSetDevice(next()); $B;" GO("s") "}")), Why::ObjectMayBeStale);
  EXPECT_EQ(why(doing("auto s = S(); $B;" GO("s"))), Why::ObjectMayBeStale);
  EXPECT_EQ(why(doing("S s; auto go = [&] {" GO("s") "}; $B; go();")), Why::ObjectMayBeStale);
  EXPECT_EQ(why("$T" + Step + "void run(float *p) { S s; for (int i = 0; step(s, p); ++i) { $B; } }"), Why::ObjectMayBeStale);
  EXPECT_EQ(why("$T" + Reader + Apply + "void go(S s, float *p) { $B;" GO("s") "} void run() { go(S(), 0); }"), Why::ObjectMayBeStale);
}

TEST(Holders, AreMadeAndKeptOnlyInSight) {
  for (const char *Host : {"static S s;" GO("s"), "S *s = new S;" GO("*s"), "S all[2];" GO("all[0]"), "S a, b;" GO("b"),
                           "S a; S b; b = a;" GO("b"), "S s; cudaMemcpy(p, &s, 1, cudaMemcpyDefault);",
                           "S s; int n = sizeof(S);" GO("s"), "S s; decltype(s) other;" GO("other"),
                           "std::vector<S> all(1);" GO("all[0]"), GO("*(S *)p"), "elsewhere(S());"})
    EXPECT_EQ(why(doing(Host)), Why::FunctorPassedOn) << Host;
  for (const char *More : {"S global;", "struct D : S {};", "struct Owner { S s; Owner() {} };", "S make() { return S(); }",
                           "template <class U> void fresh(U) { U other; } void f() { fresh(S()); }"})
    EXPECT_EQ(why(with(Reader + More, GO("S()"))), Why::FunctorPassedOn) << More;
}

const std::string Wrap = "template <class R> struct W { R in; W(const R &r) : in(r) {} __device__ float operator[](int i) const { return in[i]; } };\n";
const std::string Keep = "template <class R> struct Keep { static R *last; R in; Keep(R &r) : in(r) { last = &r; } __device__ float operator[](int i) const { return in[i]; } };\n";

TEST(Holders, GoIntoEachTemplateThatIsGivenForAParameter) {
  const std::string Body = "(float *p) { $B; S s; F<S> f(s);" GO("f") "}";
  const std::string Function = "template <template <class> class F> void go" + Body;
  const std::string Class = "template <int N, template <class> class F> struct D; template <template <class> class F> struct D<0, F> { static void go" + Body + "};";
  const std::string Outer = Class + "template <template <class> class G, int N> void outer(float *p) { D<N, G>::go(p); }";
  auto Why = [](const std::string &Rest) { return why("$T" + Reader + Apply + Wrap + Keep + Rest); };
  EXPECT_EQ(Why(Function + "void run() { go<W>(0); }"), std::nullopt);
  EXPECT_EQ(Why(Outer + "void run() { outer<W, 0>(0); }"), std::nullopt);
  EXPECT_EQ(Why("template <template <class> class F> struct D { void go(float *); }; template <template <class> class G> void D<G>::go(float *p) { $B; S s; G<S> f(s);" GO("f") "}"
                "void run() { D<W>().go(0); }"), std::nullopt);
  for (const std::string &Rest : std::vector<std::string>{
           Function,
           Function + "void run() { go<W>(0); go<Keep>(0); }",
           Function + "void run() { go<W>(0);\n#ifdef A\ngo<Keep>(0);\n#endif\n}",
           Function + "\n#define RUN(X) go<X>(0)\nvoid run() { go<W>(0); RUN(Keep); }",
           Function + "template <class R> using A = Keep<R>; void run() { go<W>(0); go<A>(0); }",
           Function + "void run() { go<W>(0); go<library::Holder>(0); }",
           "template <template <class> class F = Keep> void go(float *);" + Function + "void run() { go<W>(0); go(0); }",
           "template <template <class> class F> void go(float *p, F<int> *) { $B; S s; F<S> f(s);" GO("f") "} void run(Keep<int> *q) { go<W>(0, 0); go(0, q); }",
           Outer + "void run() { outer<W, 0>(0); outer<Keep, 0>(0); }",
           Class + "template <template <int, template <class> class> class X> void any() { X<0, Keep>::go(0); } void run() { D<0, W>::go(0); any<D>(); }"})
    EXPECT_EQ(Why(Rest), Why::FunctorPassedOn) << Rest;
  EXPECT_EQ(why("#include \"go.h\"\nvoid a() { go<W>(0); }\n//--- go.h\n$T" + Reader + Apply + Wrap + Keep + Function +
                "\n//--- other.cu\n#include \"go.h\"\nvoid b() { go<Keep>(0); }"), Why::FunctorPassedOn);
}

TEST(Holders, SeeAGivenTemplateRebind) {
  EXPECT_EQ(why("$T" + Reader + Apply + "template <class E> struct Binder { Binder(E *p) { $B; } };"
                "template <template <class> class B> void go(float *p) { const S s{}; B<float> b(p);" GO("s") "} void run() { go<Binder>(0); }"),
            Why::ObjectMayBeStale);
}

TEST(Holders, AreFollowedAtTheirPositionInASpecialization) {
  auto Having = [](const std::string &Specialization) {
    return why(with(Reader + "template <class E> struct Edge {};"
                    "template <class R, class B> struct W { R in; W(const R &r) : in(r) {} __device__ float operator[](int i) const { return in[i]; } };" + Specialization,
                    "S s; W<S, Edge<float>> w(s);" GO("w")));
  };
  const std::string Members = "R in; W(const R &r) : in(r) {} __device__ float operator[](int i) const { E fresh; return in[i]; } };";
  EXPECT_EQ(Having("template <class E, class R> struct W<R, Edge<E>> {" + Members), std::nullopt);
  EXPECT_EQ(Having("template <class E, class R> struct W<E, Edge<R>> {" + Members), Why::FunctorPassedOn);
  EXPECT_EQ(why(with(Reader + "template <class R, class E = R> struct W; template <class R, class E> struct W {" + Members, "S s; W<S> w(s);" GO("w"))), Why::FunctorPassedOn);
  EXPECT_EQ(Having("template <class... E> struct W<Edge<E...>, int> {};"), Why::FunctorPassedOn);
}

TEST(Holders, DoNotGoIntoANumber) {
  const std::string Use = "template <class R> void use(float *p, const R &read) {" GO("read") "}";
  EXPECT_EQ(why(with(Reader + "template <class R> __global__ void k(R, float *);" + Use + "long kept; void use(float *, long step) { kept = 2 * step; }", "use(p, S());")), std::nullopt);
  EXPECT_EQ(why(with(Reader + "long kept; void use(long address) { kept = address; }", "S s; use((long)&s);" GO("s"))), Why::FunctorPassedOn);
}

const std::string Make = "S make(float *p) { $B; S s; return s; }";

TEST(Holders, AreReturnedToCallersInSight) {
  EXPECT_HAS(with(Reader + Make, GO("make(p)")), "S s(t.object()); return s;");
  EXPECT_HAS(with(Reader + "S make(float *p) { S s; $B; return s; }", GO("make(p)")), "s.t = t.object();");
  for (const char *Host : {"S s = make(p);" GO("s"), "const S &s = make(p);" GO("s"), "auto s = make(p);" GO("s") "$B;",
                           "for (;;) { S s = make(p); W<S> w(s);" GO("w") "}", GO("make(p)") GO("make(p + 1)")})
    EXPECT_EQ(why(with(Reader + Wrap + Make, Host)), std::nullopt) << Host;
  EXPECT_EQ(why(with(Reader + "S make(float *);" + Make + "S next(float *p) { if (!p) return S(); return make(p + 1); }", GO("next(p)"))), std::nullopt);
  EXPECT_EQ(why("$T" + Reader + "__device__ S make() { return S(); } __global__ void k(float *p) { S s = make(); *p = s[0]; } $R"), std::nullopt);
}

TEST(Holders, AreNotKeptAcrossAChangeByTheCaller) {
  for (const char *Host : {"S s = make(p); $B;" GO("s"), "S a = make(p); S b = make(p + 1);" GO("a"), "S s = make(p); t.normalized = 1;" GO("s"),
                           "S s = make(p); for (;;) {" GO("s") "make(p + 1); }", "both(make(p), make(p + 1), p);",
                           "k<<<1, 1>>>(make(p), attach(p + 1));", "S s = next(p);" GO("s")})
    EXPECT_EQ(why(with(Reader + Make + Apply + "float *attach(float *p) { $B; return p; } void both(S a, S b, float *p) {" GO("a") GO("b") "}" +
                       (StringRef(Host).contains("next") ? "S next(float *p) { S s = make(p); $B; return s; }" : ""), Host)), Why::ObjectMayBeStale) << Host;
}

TEST(Holders, AreNotReturnedPastADestructorThatRebinds) {
  const std::string Guard = Reader + "struct Guard { float *p; ~Guard() { $B; } }; Guard guard();";
  for (const auto &[Factory, Host] : std::map<std::string, std::string>{
           {"S make() { Guard g; return S(); }", GO("make()")},
           {"\n#define GUARD Guard g\nS make() { GUARD; return S(); }", GO("make()")},
           {"S make(Guard g) { return S(); }", "S s = make({p});" GO("s")},
           {"template <class G> S make() { G g; return S(); } void f(float *p) {" GO("make<Guard>()") "}", ""},
           {"template <class G> S make(const G &) { return S(); }", "S s = make(Guard{p});" GO("s")},
           {"Guard guard() { return Guard(); } S make() { auto g = guard(); return S(); }", GO("make()")}})
    EXPECT_EQ(why(with(Apply.substr(0, Apply.find('{')) + ";" + Guard + Factory, Host)), Why::ObjectMayBeStale) << Factory;
}

TEST(Holders, AreNotReturnedOutOfSight) {
  for (const char *Host : {"static S s = make(p);" GO("s"), "auto *f = make;" GO("f(p)"), "S s; s = make(p);" GO("s"), "elsewhere(make(p));",
                           "S s = p ? make(p) : make(0);" GO("s"), "auto f = [&] { return make(p); };" GO("f()")})
    EXPECT_EQ(why(with(Reader + "S make(float *) { return S(); }", Host)), Why::FunctorPassedOn) << Host;
  for (const char *More : {"S kept = make(0);", "auto again() { return make(0); }", "const S &again() { return make(0); }", "S same(S s) { return s; } void f() { same(S()); }",
                           "S blank() { return {}; } void f() { blank(); }", "S other(float *); void f() { S s = other(0); }", "\n#define MAKE make(0)\nvoid f() { MAKE; }",
                           "struct Box { Box(S); }; Box box() { return make(0); } void f() { box(); }"})
    EXPECT_EQ(why(with(Reader + Make + More, GO("make(p)"))), Why::FunctorPassedOn) << More;
  EXPECT_EQ(why(with(Reader + Make, GO("make(p)")) + "\n//--- other.cpp\nvoid f() { keep(make(0)); }"), Why::FunctorPassedOn);
}

/// Specializations for float and int that read t and u, each with the members.
std::string specialized(const std::string &Members, const std::string &Rest) {
  auto For = [&](const std::string &Type, const std::string &Texture) {
    return "template <> struct A<" + Type + "> {" + Members + " static void bind(float *p) { cudaBindTexture(0, " + Texture + ", p); }"
           "__device__ float operator[](int i) const { return tex1Dfetch(" + Texture + ", i); } };\n";
  };
  return "template <class E> struct A; $T" + For("float", "t") + "texture<int> u;" + For("int", "u") + Apply + Rest +
         "void run(float *p) { go<float>(p); go<int>(p); }";
}
std::string going(const std::string &Host) { return "template <class E> void go(float *p) {" + Host + "}"; }

TEST(Holders, NameTheTextureInItsOwnSpecialization) {
  const std::string Usual = going("A<E>::bind(p); A<E> a;" GO("a"));
  for (const char *Part : {"A() : t(::t.object()) {}", "A() : u(::u.object()) {}", "A<E> a;", "cudaTextureObject_t t;"})
    EXPECT_HAS(specialized("int x;", Usual), Part);
  EXPECT_HAS(specialized("int x; A() : x(1) {}", Usual), "; explicit A() : x(1), t(::t.object()) {}");
  EXPECT_HAS(specialized("int x; A(int x = 0) : x(x) {}", Usual), "explicit A(int x = 0) : x(x), t(::t.object()) {}");
  EXPECT_HAS(specialized("int x;", going("A<E>::bind(p);" GO("A<E>{1}"))), "explicit A(int x) : x(x), t(::t.object()) {}");
  EXPECT_HAS(specialized("int x;", going("A<E>::bind(p);" GO("A<E>()"))), "A() : x(), t(::t.object()) {}");
  EXPECT_HAS(specialized("", "template <class E> A<E> make(float *p) { A<E>::bind(p); A<E> a; return a; }" + going(GO("make<E>(p)"))), "A() : t(::t.object()) {}");
}

TEST(Holders, AreGivenTheHandleWhereTheirConstructorCannotGetIt) {
  const std::string Usual = going("A<E>::bind(p); A<E> a;" GO("a"));
  for (const std::string &Program : {
           specialized("", going("A<E> a; A<E>::bind(p);" GO("a"))),
           specialized("__host__ __device__ A() {}", Usual),
           specialized("int x;", going("A<E>::bind(p); A<E> a = {1};" GO("a"))),
           specialized("", "template <class U> void like(U *) { U fresh; }" + going("A<E> a; like(&a);" GO("a"))),
           specialized("", "void late(A<float> a, float *p) { A<float>::bind(p);" GO("a") "} void f(float *p) { late({}, p); }" + Usual),
           specialized("A() {} A(int) {}", "void late(A<float> a, float *p) { A<float>::bind(p);" GO("a") "} void f(float *p) { late(1, p); }" + Usual),
           specialized("", "struct Box { int n; A<float> a; }; void f(float *p) { Box box{1}; A<float>::bind(p);" GO("box.a") "}" + Usual),
           specialized("", "template <class E> __global__ void inside(float *p) { A<E> a; *p = a[0]; }" + going("inside<E><<<1, 1>>>(p);")),
           specialized("", going("k<<<1, 1, 0, stream>>>(A<E>(), p);")) + "\n//--- graph.cpp\nvoid f() { cudaStreamBeginCapture(s, mode); }",
           specialized("", Usual) + "\n//--- twin.cu\ntemplate <class E> struct A {};"})
    EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "t(::t.object())", convert(Program).Text);
}

TEST(Holders, AreNotReadBeforeTheMemberIsSet) {
  auto Having = [](const std::string &Members) {
    return why("$T struct S { __device__ float at() const { return $F; } __device__ float operator[](int) const { return $F; }" + Members +
               "}; __global__ void k(float *p) { S s; *p = s[0]; } $R");
  };
  EXPECT_EQ(Having("float first; __device__ S() { first = at(); }"), std::nullopt);
  EXPECT_EQ(Having("float first; __device__ S() : first(at()) {}"), Why::FunctorPassedOn);
  EXPECT_EQ(Having("float first; __device__ S() : first((*this)[0]) {}"), Why::FunctorPassedOn);
  EXPECT_EQ(Having("float first = at();"), Why::FunctorPassedOn);
  EXPECT_EQ(Having("__device__ S() {} __device__ S(const S &) {}"), Why::FunctorPassedOn);
}

TEST(Holders, OnTheDeviceStayOutOfMemory) {
  auto Kernel = [](const std::string &Body) { return why("$T" + Reader + "__global__ void k(float *p) {" + Body + "} $R"); };
  EXPECT_EQ(Kernel("S s; *p = s[0];"), std::nullopt);
  EXPECT_EQ(Kernel("S s; memcpy(p, &s, 1);"), Why::FunctorPassedOn);
  EXPECT_EQ(Kernel("new (p) S();"), Why::FunctorPassedOn);
}

TEST(Holders, NameTheStreamThatMayBeCaptured) {
  const std::string Capture = "\n//--- graph.cpp\nvoid f() { cudaStreamBeginCapture(s, mode); }";
  EXPECT_HAS(doing("S s; k<<<1, 1, 0, stream>>>(s, p);") + Capture, "s.t = t.object(stream);");
  EXPECT_EQ(why(doing("thrust::for_each(p, p, S());") + Capture), std::nullopt);
  EXPECT_EQ(why(doing("thrust::for_each(thrust::cuda::par.on(stream), p, p, S());") + Capture), Why::WaitsBehindOtherWork);
}

TEST(Holders, CanBeLambdas) {
  const std::string Each = "$T template <class F> __global__ void each(F f) { f(); } void run(float *p) { $B;";
  const std::string Lambda = "[=] __device__() { *p = $F; }";
  EXPECT_HAS(Each + "each<<<1, 1>>>(" + Lambda + "); }", "[=, t = t.object()]");
  EXPECT_EQ(why(Each + "auto f = " + Lambda + "; $B; each<<<1, 1>>>(f); }"), Why::ObjectMayBeStale);
  EXPECT_EQ(why(Each + "each<<<1, 1>>>(" + Lambda + "); }\n//--- Makefile\nNVCCFLAGS = -std=c++11"), Why::Lambda);
}

TEST(Holders, AreNotLeftToADestructor) {
  auto Wrapped = [](const std::string &Destructor) {
    return why("$T " + Reader + Apply + "struct W { S s; float *p; W(S s, float *p) : s(s), p(p) {}" + Destructor + "};"
               "void run(float *p) { $B; W w(S(), p); $B; }");
  };
  EXPECT_EQ(Wrapped("~W() {}"), std::nullopt);
  EXPECT_EQ(Wrapped("~W() {" GO("s") "}"), Why::FunctorPassedOn);
  EXPECT_EQ(Wrapped("void go() {" GO("s") "} ~W();"), Why::FunctorPassedOn);
}

TEST(Holders, AreNotLeftToAnIteratorToMake) {
  auto Making = [](const std::string &Arguments) {
    return why(doing("thrust::transform_iterator<S, float *> first(" + Arguments + "); thrust::reduce(first, first + 1);"));
  };
  EXPECT_EQ(Making("p, S()"), std::nullopt);
  EXPECT_EQ(Making("p"), Why::FunctorPassedOn);
}

TEST(Holders, SeeCodeThatMacrosRepeatAndFilesAdd) {
  const std::string Macros = Reader + "template <class R> __global__ void k(R, float *);\n#define TWICE(code) code; code\n#define RETRY(c) if (c) goto again\n"
                             "template <class R> void go(R r, float *p) {" GO("r") "}";
  EXPECT_EQ(why(with(Macros, "S s; TWICE(go(s, p); $B);")), Why::ObjectMayBeStale);
  EXPECT_HAS(with(Macros, "S s; again: p++;" GO("s") "$B; RETRY(*p);"), "s.t = t.object();");
  EXPECT_EQ(why(doing("S s;\n#include \"step.inc\"\n" GO("s")) + "\n//--- step.inc\n$B;"), Why::FunctorPassedOn);
}

// clang-format on

} // namespace
} // namespace texmigrate
