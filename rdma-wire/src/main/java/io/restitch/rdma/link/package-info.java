/** Datagram links: what the MAD agent and the UD endpoint send and receive on. */
@NullMarked
package io.restitch.rdma.link;

import org.jspecify.annotations.NullMarked;
