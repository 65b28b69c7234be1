/** Immutable values that several protocols share, and how they are printed. */
@NullMarked
package io.restitch.rdma.value;

import org.jspecify.annotations.NullMarked;
