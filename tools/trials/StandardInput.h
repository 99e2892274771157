// Gives every run all of the tool's own standard input. A terminal counts as empty.
#ifndef APPROX_TOOLS_TRIALS_STANDARDINPUT_H
#define APPROX_TOOLS_TRIALS_STANDARDINPUT_H

#include <atomic>
#include <string>
#include <thread>

namespace approx {

class RunInput {
public:
  RunInput();
  RunInput(const RunInput &) = delete;
  ~RunInput();

  /// For the program to read.
  int descriptor() const { return Ends[0]; }

  /// Changes with the input, as far as a pipe has delivered it. Empty where there is none.
  static std::string digest();

private:
  int Ends[2] = {-1, -1};
  std::atomic<bool> IsOver = false;
  std::thread Feeder;

  void feed();
};

} // namespace approx

#endif
