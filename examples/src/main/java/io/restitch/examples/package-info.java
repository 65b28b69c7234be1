/** Short programs that each show one use of the library. Run one with {@code bin/example}. */
@NullMarked
package io.restitch.examples;

import org.jspecify.annotations.NullMarked;
