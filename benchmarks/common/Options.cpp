#include "Options.h"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <getopt.h>
#include <string>

namespace bench {
namespace {

bool isSwitch(const Option &O) { return O.Min == O.Max; }

void printHelp(const char *Program, const char *About, const std::vector<Option> &Options) {
  std::printf("usage: %s [options]\n%s\n\n", Program, About);
  for (const Option &O : Options) {
    std::printf("  -%c, --%-14s %s", O.Letter, O.Name, O.Help);
    if (!isSwitch(O))
      std::printf(" (default %ld)", *O.Value);
    std::puts("");
  }
}

void readNumber(const Option &O, const char *Text) {
  const char *End = Text + std::strlen(Text);
  const auto [Stop, Error] = std::from_chars(Text, End, *O.Value);
  if (Error == std::errc() && Stop == End && *O.Value >= O.Min && *O.Value <= O.Max)
    return;
  std::fprintf(stderr, "--%s takes a whole number from %ld to %ld, not '%s'\n", O.Name, O.Min,
               O.Max, Text);
  std::exit(2);
}

} // namespace

void parseOptions(int Argc, char **Argv, const char *About, const std::vector<Option> &Options) {
  std::string Letters = "h";
  std::vector<option> Table = {{"help", no_argument, nullptr, 'h'}};
  for (const Option &O : Options) {
    Letters += O.Letter;
    Letters += isSwitch(O) ? "" : ":";
    Table.push_back({O.Name, isSwitch(O) ? no_argument : required_argument, nullptr, O.Letter});
  }
  Table.push_back({});

  for (int Letter;
       (Letter = getopt_long(Argc, Argv, Letters.c_str(), Table.data(), nullptr)) > 0;) {
    if (Letter == 'h') {
      printHelp(Argv[0], About, Options);
      std::exit(0);
    }
    const auto Found = std::find_if(Options.begin(), Options.end(),
                                    [&](const Option &O) { return O.Letter == Letter; });
    if (Found == Options.end())
      std::exit(2);
    if (isSwitch(*Found))
      *Found->Value = 1;
    else
      readNumber(*Found, optarg);
  }
  if (optind < Argc) {
    std::fprintf(stderr, "unexpected argument '%s'\n", Argv[optind]);
    std::exit(2);
  }
}

} // namespace bench
