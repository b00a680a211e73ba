#pragma once

// Blocks in a call that may not be stopped, from a frame that has no fixed size.
void wait_past_variable_array(int size);
