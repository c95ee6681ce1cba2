#ifndef LIVE
#define LIVE 160
#endif
