/** Management datagrams: their headers, RMPP, an agent for links and a tracker for captures. */
@NullMarked
package io.restitch.rdma.mad;

import org.jspecify.annotations.NullMarked;
