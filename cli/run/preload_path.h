// Gives the library a path that LD_PRELOAD can hold.
#pragma once

#include <string>

namespace cudatrace {

// One that does not fit gets a link in the temporary folder. The link stays, as a child may outlive
// the command.
std::string preloadable_path(const std::string& library);

}  // namespace cudatrace
