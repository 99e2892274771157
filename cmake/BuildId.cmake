# Run as a script: writes OUTPUT, which defines approx::BuildId from the version LLVM and the files in INPUTS.
set(digests ${LLVM})
foreach(input ${INPUTS})
  file(SHA256 "${input}" digest)
  string(APPEND digests "${digest}")
endforeach()
string(SHA256 digest "${digests}")
string(SUBSTRING "${digest}" 0 16 digest)
file(WRITE "${OUTPUT}" "#include \"approx/BuildId.h\"\nconst char approx::BuildId[] = \"${digest}\";\n")
