#include <approx/multiword_power.h>

int main() {
  const approx::Unsigned<2048> Base = {{2}}, Modulus = {{7}};
  const approx::Unsigned<64> Exponent = {{5}};
  approx::Unsigned<2048> Result;
  approx::powerMod<16>(1, &Base, &Exponent, &Modulus, &Result);
  return Result.Limbs[0] != 4;
}
