/** Field access that every header view and writer shares. It is not exported. */
@NullMarked
package io.restitch.rdma.bytes;

import org.jspecify.annotations.NullMarked;
