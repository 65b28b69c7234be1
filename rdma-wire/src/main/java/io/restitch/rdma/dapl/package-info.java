/**
 * The connection messages of uDAPL's scm and ucm providers in versions 6 to 9, their negotiation,
 * and the scm handshake over TCP.
 *
 * <p>Old peers send uninitialised memory in the bytes that later versions gave a meaning to, so a
 * field that the sender's version does not have is absent here, whatever its bytes hold.
 */
@NullMarked
package io.restitch.rdma.dapl;

import org.jspecify.annotations.NullMarked;
