package io.sfmirror.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.sfmirror.simulator.Describes;
import io.sfmirror.support.Deals;
import io.sfmirror.support.Exit;
import io.sfmirror.support.ScenarioTest;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

class SchemaAndFieldsTest extends ScenarioTest {
  private Deals deals;

  @BeforeEach
  void fillOrg() {
    deals = new Deals(s, 1, 1);
    deals.deals.putField(
        Describes.field("Note__c:email:80")
            .put("inlineHelpText", "no: {{ env_var('X') }} {% if %}\n# 'é'"));
    deals.deals.putField(Describes.lookup("WhatId", "Account", "Opportunity"));
    s.top.put("objects", "[Opportunity, {name: Account, every: 6h}]");
    s.target.put("identifierCase", "snake");
  }

  @Test
  void dbtSourcesHaveDescriptionsTestsAndFreshness() {
    s.run("schema", "--format", "dbt").fails(Exit.USAGE, "Run init");
    s.init();
    String text = s.run("schema", "--format", "dbt").exits(Exit.OK).out();
    assertThat(s.requests).isEmpty();

    JsonNode source =
        new ObjectMapper()
            .valueToTree(new Load(LoadSettings.builder().build()).loadFromString(text))
            .at("/sources/0");
    assertThat(source.path("schema").asText()).isEqualTo(s.schema);
    assertThat(source.findValues("warn_after"))
        .map(after -> after.path("count").asInt())
        .containsExactly(2, 8);
    // Not for the owner, as User is not replicated, nor for WhatId, which has two parents.
    assertThat(source.findValues("relationships"))
        .map(test -> test.path("arguments").toString())
        .containsExactly("{\"to\":\"source('salesforce', 'sf_account')\",\"field\":\"id\"}");
    assertThat(source.findValuesAsText("description"))
        .contains(
            "Customer (Customer__c, string). Formula: Account.Name",
            "Note (Note__c, email). no: {{ '{' }}{ env_var('X') }} {{ '{' }}% if %} # 'é'");
  }

  @Test
  void dbtSourcesHaveTheVersions() {
    s.top.put("objects", "[{name: Opportunity, history: true}, Account]");
    s.init();
    String text = s.run("schema", "--format", "dbt").exits(Exit.OK).out();
    JsonNode tables =
        new ObjectMapper()
            .valueToTree(new Load(LoadSettings.builder().build()).loadFromString(text))
            .at("/sources/0/tables");
    assertThat(tables)
        .map(table -> table.path("name").asText())
        .containsExactly("sf_opportunity", "sf_opportunity_versions", "sf_account");
    JsonNode columns = tables.path(1).path("columns");
    assertThat(columns.findValuesAsText("name"))
        .contains("id", "customer_c", "_valid_from", "_valid_to", "_end_reason");
    assertThat(columns.findParents("data_tests"))
        .map(column -> column.path("name").asText())
        .containsExactly("_version_id");
  }

  @Test
  void theDiagramHasEachLookupBetweenTheTables() {
    s.init();
    assertThat(s.run("schema", "--format", "mermaid").exits(Exit.OK).out())
        .isEqualTo(
            """
            erDiagram
              "sf_opportunity"
              "sf_account"
              "sf_account" |o--o{ "sf_opportunity" : "account_id"
              "sf_opportunity" |o--o{ "sf_opportunity" : "what_id"
              "sf_account" |o--o{ "sf_opportunity" : "what_id"
            """);
    s.run("schema", "--format", "dot").fails(Exit.USAGE, "dbt or mermaid");
  }

  @Test
  void fieldsSaysHowEachIsKeptFreshBeforeAnyTableExists() {
    s.top.put("privacy", "{exclude: [Opportunity.Name], hash: ['type:email'], hashKey: some-key}");
    s.defaults.put("excludeFields", "WhatId");

    assertThat(s.run("fields", "opportunity").exits(Exit.OK).out().replaceAll("\\s+", " "))
        .contains(
            "Name string - excluded by privacy",
            "AccountId reference account_id row changes",
            "Customer__c string customer_c row changes, parents, refresh every 1d",
            "Note__c email note_c row changes; hashed",
            "WhatId reference - excluded by config");
    assertThat(s.json("fields", "User").exits(Exit.OK).first().findValuesAsText("column"))
        .contains("system_modstamp");
    s.run("fields", "Opportunty").fails(Exit.USAGE, "Did you mean Opportunity?");
    assertThat(folder.resolve("salesforce.duckdb")).doesNotExist();
  }
}
