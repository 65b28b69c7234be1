/** Immutable values that the set-up messages of several protocols are made of. */
@NullMarked
package io.restitch.rdma.value;

import org.jspecify.annotations.NullMarked;
