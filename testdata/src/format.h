#pragma once

enum format {
  FORMAT_F32,
  FORMAT_F16,
  FORMAT_Q4 = 10,
  FORMAT_TURBO = 42, // the fork's own
};
