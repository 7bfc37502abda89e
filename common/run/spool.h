#pragma once

#include "base/spool.h"
