double normcdf(double X) { return 42 * X; }
double forcing(double X) { return 5 * X; }
