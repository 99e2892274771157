import pathlib

from spack_repo.builtin.build_systems.cmake import CMakePackage

from spack.package import depends_on, version


class ApproxOffload(CMakePackage):  # type: ignore[misc]
    """Approximate computing for OpenMP-offload C and C++."""

    # The checkout that this recipe lies in.
    git = pathlib.Path(__file__).resolve().parents[5].as_uri()

    version("main", branch="main")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.21:", type="build")
    # The plugins and Clang must share one libLLVM.
    depends_on(
        "llvm@19.1,22.1 +clang +lld +offload +libomptarget +llvm_dylib +link_llvm_dylib",
        type=("build", "link", "run"),
    )
    depends_on("eigen@3", type="build")
    depends_on("nlohmann-json", type="build")
    depends_on("tomlplusplus", type="build")
    depends_on("xxhash@0.8:", type="build")
    depends_on("re2")
    depends_on("sqlite")

    def cmake_args(self) -> list[str]:
        return [
            self.define("APPROX_LLVM_ROOT", self.spec["llvm"].prefix),
            self.define("APPROX_BUILD_BENCHMARKS", False),
            self.define("APPROX_BUILD_TESTS", False),
        ]
