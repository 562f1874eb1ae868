#include "config.h"

#include "merge/merge.h"
