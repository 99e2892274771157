#include "Source.h"

Source::Source(double Strength) : Strength(Strength) {}
