// One network, by Levenberg and Marquardt's method. For a few hundred weights it reaches errors
// that gradient descent does not.
#ifndef APPROX_TOOLS_FIT_TRAINING_H
#define APPROX_TOOLS_FIT_TRAINING_H

#include "Features.h"

namespace approx::fit {

/// Ends at the `Target` error, where the error stops falling, or after so many operations.
Fitted train(const Features &Data, int Width, double Target, double Operations);

} // namespace approx::fit

#endif
