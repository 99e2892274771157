#include "Observation.h"

#include "Messages.h"
#include "ProcessWide.h"

#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

namespace approx::host {

const Observation &Observation::get() { return processWide<Shared::Observation, Observation>(); }

void leaveFile(const std::string &Name, const std::string &Content) {
  const std::string Path = environment("APPROX_OUTPUT") + "/" + Name;
  if (!(std::ofstream(Path, std::ios::binary) << Content << std::flush))
    stop("cannot write '" + Path + "', in APPROX_OUTPUT: " + std::strerror(errno));
}

Observation::Observation() {
  const std::string Text = environment("APPROX_OBSERVE");
  if (Text.empty() || environment("APPROX_OUTPUT").empty())
    return;
  IsAsked = true;
  try {
    const nlohmann::json Asked = nlohmann::json::parse(Text);
    Watches = Asked.value("watch", false);
    RecordsWhole = Asked.value("whole", false);
    IsReference = Asked.value("reference", false);
    Exports = Watches && Asked.value("export", false);
    LeftOut = Asked.value("leave_out", "");
    Clock = Asked.value("clock", "");
    Checkpoints = Asked.value("checkpoints", Checkpoints);
    Perturbation = Asked.value("perturbation", 0.0);
  } catch (const nlohmann::json::exception &Why) {
    stop(std::string("APPROX_OBSERVE is for the tools to set: ") + Why.what());
  }
}

} // namespace approx::host
