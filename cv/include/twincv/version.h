// The library's version. The build files read it from here.
#ifndef TWINCV_VERSION_H_
#define TWINCV_VERSION_H_

#define TWINCV_VERSION "0.2.0"

#endif  // TWINCV_VERSION_H_
