/**
 * The {@code rdmadump} command: reads a capture through the library's trackers and prints what they
 * find. It holds no protocol logic.
 */
@NullMarked
package io.restitch.examples.rdmadump;

import org.jspecify.annotations.NullMarked;
