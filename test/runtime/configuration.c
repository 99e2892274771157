// APPROX, APPROX_CONFIG and APPROX_REPORT.
// RUN: rm -rf '%t dir' && mkdir '%t dir' && cd '%t dir' && %cc -O1 %s -o program
// RUN: env APPROX_REPORT='a report.json' ./program | FileCheck %s --check-prefix=WRITTEN
// RUN: python3 -m json.tool --compact 'a report.json' | FileCheck %s --check-prefix=REPORT
// WRITTEN: 25 runs, rounded, 75 replays
// REPORT: {"version":1,"regions":[
// REPORT-DAG: {"label":"curve","location":"{{[^"]*}}configuration.c:{{[0-9]+}}","clauses":"perfo(large : 4) label(\"curve\")","visits":100,"approximated":75,
// REPORT-DAG: {"label":"a \"<b>\"",{{[^}]*}}"visits":1,"approximated":1,
// REPORT-DAG: {"label":"configuration.c:{{[0-9]+}}",{{[^}]*}}"visits":100,"approximated":75,

// A file as an editor on Windows saves it.
// RUN: printf '\357\273\277# tuned\r\n\r\nversion = 1\r\ncurve = "perfo(fini:1e-1)"\r\n"a \\"<b>\\"" = "off"\r\n' >'my tuning.toml'
// RUN: env APPROX_CONFIG='my tuning.toml' APPROX_REPORT=- ./program 2>table | FileCheck %s --check-prefix=TUNED
// RUN: FileCheck %s --check-prefix=TABLE <table
// TUNED: 90 runs, whole, 75 replays
// TABLE-DAG: curve 100 10 perfo(fini:1e-1)
// TABLE-DAG: a "<b>" 1 0 off
// RUN: env APPROX=off APPROX_CONFIG='my tuning.toml' ./program | FileCheck %s --check-prefix=OFF
// OFF: 100 runs, whole, 0 replays

// DEFINE: %{refuses} = >c.toml && not env APPROX_CONFIG=c.toml ./program 2>&1 | grep -F
// RUN: echo 'curv = "off"' %{refuses} "c.toml:1: label 'curv': the program has no such region; did you mean 'curve'?"
// RUN: echo 'curve = "perfo(huge:2)"' %{refuses} "c.toml:1: label 'curve': expected 'small'"
// RUN: echo 'curve = "perfo(large:0)"' %{refuses} "c.toml:1: label 'curve': the perforation step must be a whole number of at least 1, not 0"
// RUN: echo 'curve = "perfo(large:2 2)"' %{refuses} "not '2 2'"
// RUN: echo 'curve = "perfo(fini:nan)"' %{refuses} "from 0 to 1, not nan"
// RUN: echo 'curve = "precision(float)"' %{refuses} "'precision' is not compiled into the region at"
// RUN: echo 'curve = "perfo(large:2) fill(zero)"' %{refuses} "that fill is not compiled"
// RUN: echo 'curve = "perfo(large:2) if(1)"' %{refuses} "'label', 'if' and the lists stay"
// RUN: echo 'curve = 4' %{refuses} "label 'curve': the value must be a string"
// RUN: echo 'a.c = "off"' %{refuses} "a label with a dot in it needs quotes"
// RUN: echo 'version = 2' %{refuses} "version 1 only"
// RUN: printf '\ncurve = "off' %{refuses} "c.toml:2: "
// RUN: head -c 1048577 /dev/zero %{refuses} "c.toml: a configuration holds at most 1 MiB"
// RUN: not env APPROX_CONFIG=absent.toml ./program 2>&1 | grep -F "cannot read the configuration 'absent.toml': No such file"
// RUN: not env APPROX_CONFIG=. ./program 2>&1 | grep -F "Is a directory"
// RUN: not env APPROX=yes ./program 2>&1 | grep -F "APPROX must be 'on' or 'off', not 'yes'"
// RUN: not env APPROX_REPORT=absent/r.json ./program 2>&1 | grep -F "cannot write the report 'absent/r.json'"
#include <stdio.h>

int main(int Argc, char **Argv) {
  int Runs = 0, Replays = 0;
  double Third = Argv ? Argc : 0;
#pragma approx perfo(large : 4) label("curve")
#pragma omp target teams distribute parallel for reduction(+ : Runs)
  for (int I = 0; I < 100; ++I)
    ++Runs;
#pragma omp target map(tofrom : Third, Replays)
  {
#pragma approx precision(float) label("a \"<b>\"")
    Third /= 3;
    for (int I = 0; I < 100; ++I) {
      int Same;
#pragma approx memo(out : 1 : 3 : 0)
      Same = I;
      Replays += Same != I;
    }
  }
  printf("%d runs, %s, %d replays\n", Runs, Third == 1.0 / 3 ? "whole" : "rounded", Replays);
}
