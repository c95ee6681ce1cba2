#ifndef LIVE
#define LIVE 320
#endif
