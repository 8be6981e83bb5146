"""Tell a file's language from its name. The hook does this too, so nothing is imported."""

_ENDINGS = {
    # These have a grammar.
    "python": "py pyi pyw", "javascript": "js mjs cjs jsx", "typescript": "ts mts cts",
    "tsx": "tsx", "go": "go", "rust": "rs", "java": "java", "c": "c h",
    "cpp": "cc cpp cxx c++ hh hpp hxx h++ ipp tpp inl ino", "kotlin": "kt kts", "swift": "swift",
    "ruby": "rb rake gemspec ru", "php": "php phtml", "scala": "scala sc sbt",
    # These are read by line patterns.
    "astro": "astro", "clojure": "clj cljs cljc", "cmake": "cmake", "coffeescript": "coffee",
    "crystal": "cr", "csharp": "cs csx", "cuda": "cu cuh", "cython": "pyx pxd pxi", "dart": "dart",
    "elixir": "ex exs", "elm": "elm", "erlang": "erl hrl", "fortran": "f f90 f95 f03",
    "fsharp": "fs fsx", "gdscript": "gd", "gleam": "gleam", "graphql": "graphql gql",
    "groovy": "groovy gradle", "haskell": "hs", "julia": "jl", "lisp": "lisp el scm rkt",
    "lua": "lua luau", "nim": "nim", "nix": "nix", "objc": "m mm", "ocaml": "ml mli",
    "perl": "pl pm", "powershell": "ps1 psm1", "prisma": "prisma", "proto": "proto", "r": "r",
    "shader": "glsl hlsl wgsl metal vert frag", "shell": "sh bash zsh ksh fish bats",
    "solidity": "sol", "sql": "sql", "starlark": "bzl star", "svelte": "svelte", "tcl": "tcl",
    "terraform": "tf", "thrift": "thrift", "vim": "vim", "vue": "vue", "zig": "zig",
}  # fmt: skip
_BY_ENDING = {ending: name for name, endings in _ENDINGS.items() for ending in endings.split()}
_BY_NAME = {"CMakeLists.txt": "cmake", "Jenkinsfile": "groovy"} | dict.fromkeys(
    "Rakefile Gemfile Guardfile Podfile Fastfile Vagrantfile".split(), "ruby"
)

SCRIPTS = "astro coffeescript javascript svelte tsx typescript vue"

# Lines of a `.h` file that plain C does not have.
_HEADER_SIGNS = {
    "objc": ("@interface ", "@protocol ", "#import "),
    "cpp": ("namespace ", "class ", "template ", "template<", "using ", "public:", " public:"),
}


def language_of(path: str, text: str = "") -> str:
    """'' for docs, data and configuration. The text, if given, settles `.h` and `.js` files."""
    name = path.rpartition("/")[2]
    stem, _, ending = name.rpartition(".")
    if ending == "h":
        for language, signs in _HEADER_SIGNS.items():
            if text.startswith(signs) or any(f"\n{sign}" in text for sign in signs):
                return language
    if ending == "js" and "@flow" in text[:1000]:  # Flow's types are nearly TypeScript's
        return "tsx"
    return _BY_NAME.get(name) or (_BY_ENDING.get(ending.lower(), "") if stem else "")
