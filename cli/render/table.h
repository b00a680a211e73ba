// Rows as sacct would print them, or as JSON.
#pragma once

#include <string>
#include <vector>

#include "codec/public_json.h"
#include "hangsight/result.h"

namespace hangsight {

// What the user chose on the command line.
struct TableStyle {
  std::string format;  // "id,job,summary%40"
  bool no_header = false;
  bool parsable = false;
  bool json = false;

  bool for_people() const { return !json && !parsable && !no_header; }
};

struct Table {
  std::string name;            // of the list, in JSON
  PublicRow blank;             // names the fields even when there are no rows
  std::string default_format;  // all fields, if empty
  std::vector<PublicRow> rows;
  PublicRow beside;   // what JSON has next to the list
  std::string notes;  // tamed lines, below the table for people and on standard error for scripts
};

// An unknown field's error names the nearest one.
Result<std::string> table_text(const Table& table, const TableStyle& style);

// Returns the exit status.
Result<int> print_table(const Table& table, const TableStyle& style);

}  // namespace hangsight
