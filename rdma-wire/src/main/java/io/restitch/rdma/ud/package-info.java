/**
 * UCX's reliable transport over unreliable datagrams: its headers, a one-line trace, endpoints that
 * speak it on any link, and a tracker for captures.
 */
@NullMarked
package io.restitch.rdma.ud;

import org.jspecify.annotations.NullMarked;
