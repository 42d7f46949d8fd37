package io.rowferry.connectors.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class OracleInstanceTest {
  @Test
  void twoRdsInstancesWithTheDefaultNamesAreTwoDatabases() {
    assertThat(primary("ORCL", "ORCL_A", "ORCL", "one").identity())
        .isNotEqualTo(primary("ORCL", "ORCL_A", "ORCL", "two").identity());
    assertThat(primary("DB1", "DB1_A", "DB1", "one").identity())
        .isNotEqualTo(primary("DB1", "DB1_A", "DB1", "two").identity());
    assertThat(primary("ORCL", "RDSCDB_A", "RDSCDB", "one").identity())
        .isNotEqualTo(primary("ORCL", "RDSCDB_A", "RDSCDB", "two").identity());
  }

  @Test
  void twoInstancesOfAClusterAreOneDatabase() {
    assertThat(primary("SHOP", "SHOP_EAST", "SHOP1", "one").identity())
        .isEqualTo(primary("SHOP", "SHOP_EAST", "SHOP2", "two").identity());
  }

  @Test
  void aStandbyFollowsOnlyADatabaseOfItsName() {
    OracleInstance standby =
        new OracleInstance("ORCL", "ORCL_B", "ORCL", "ORCL", "two", "PHYSICAL STANDBY");
    OracleInstance primary = primary("ORCL", "ORCL_A", "ORCL", "one");

    assertThat(standby.mayBeStandbyOf(primary)).isTrue();
    assertThat(standby.mayBeStandbyOf(primary("SHOP", "SHOP", "SHOP", "one"))).isFalse();
    assertThat(primary("ORCL", "ORCL_A", "ORCL", "clone").mayBeStandbyOf(primary)).isFalse();
  }

  private static OracleInstance primary(String name, String unique, String instance, String host) {
    return new OracleInstance(name, unique, name, instance, host, "PRIMARY");
  }
}
