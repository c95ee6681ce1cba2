#define KERNEL kernel
#define GLOBAL global
#define THREAD get_local_id(0)
#include "horner.h"
