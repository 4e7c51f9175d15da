#include "cli/cli.h"

int main(int argc, char **argv) { return vf_main(argc, argv); }
