#include "Spark.hpp"

void Spark::step() {}
