package io.rowferry.testkit.contract;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;

/**
 * Limits a test class to the tests that involve a second engine. It is for a class that repeats a
 * store's contract with more sources than the store's own module can depend on.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Tag("cross-engine-only")
public @interface CrossEngineOnly {}
