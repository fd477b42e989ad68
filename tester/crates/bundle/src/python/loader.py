def _bundle(sources: "dict[str, tuple[bool, str]]") -> None:
    """Lets `import` find these modules. Each says whether it is a package, and has its source."""
    import sys
    from importlib.machinery import ModuleSpec

    class Finder:
        def find_spec(self, name: str, *_: object) -> "ModuleSpec | None":
            if name not in sources:
                return None
            return ModuleSpec(name, self, is_package=sources[name][0])  # type: ignore[arg-type]

        def create_module(self, _: ModuleSpec) -> None:
            return None

        def exec_module(self, module: object) -> None:
            name = vars(module)["__name__"]
            exec(compile(sources[name][1], name + ".py", "exec", dont_inherit=True), vars(module))

    # After Python's finders of built-in modules, and before its search of folders.
    sys.meta_path.insert(2, Finder())
