package io.restitch.rdma.interop;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/**
 * Marks a test that changes the machine, or relies on the guest's wiring. It runs only under {@code
 * bin/softroce-vm}, also where there are real devices.
 */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@Tag(InGuest.TAG)
@EnabledIfEnvironmentVariable(named = InGuest.VARIABLE, matches = "1")
public @interface InGuest {
  String TAG = "guest";
  String VARIABLE = "SOFTROCE_VM";
}
