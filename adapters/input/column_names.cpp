#include "adapters/input/column_names.hpp"

#include "adapters/text/strings.hpp"

#include <algorithm>
#include <array>

namespace tickfit {
namespace {

struct role_names {
  column_role role;
  std::string_view names;  // each between spaces, the preferred first
};

constexpr auto usual_names = std::to_array<role_names>({
    {column_role::time,
     " tsevent timestamp datetime time dt ts gmttime utctime timeutc localtime transactiontime transacttime tradetime "
     "eventtime exchangetime timemsc timems timeus timens timem epoch unix unixtime t localtimestamp tsrecv zeit "
     "uhrzeit "},
    {column_role::date, " date observationdate tradedate timeperiod day period datum fecha data "},
    {column_role::bar_start, " opentime starttime periodstart windowstart barstart start "},
    {column_role::bar_end, " closetime endtime periodend windowend barend end "},
    {column_role::symbol,
     " symbol ticker sym symroot instrument productid product pair currencypair contract ric security asset "
     "coin stock series code isin market name instrumentid permno s "},
    {column_role::close, " close closelast closeprice closingprice settle settlement schlusskurs schluss c "},
    {column_role::adjusted_close,
     " adjclose adjustedclose closeadj closeadjusted adjcloseprice adjustedcloseprice adjustedclosingprice "},
    {column_role::price, " price tradeprice px prc mid midprice midpoint kurs preis prix precio p "},
    {column_role::value, " value obsvalue rate level "},
    {column_role::last, " last lastprice pxlast ltp "},
    {column_role::bid, " bid bidprice bidpx bidpx00 bestbid bestbidprice bidprice1 bid1 bidclose pxbid pricebid bp "},
    {column_role::ask, " ask askprice askpx askpx00 bestask bestaskprice askprice1 ask1 askclose pxask offer ofr "
                       "offerprice priceask ap "},
    {column_role::open, " open openprice o "},
    {column_role::volume, " tickvol tickvolume volume vol totalvolume v "},
    {column_role::split, " stocksplits stocksplit splitcoefficient splitfactor splitratio splits split "},
    {column_role::venue, " exchange ex venue symsuffix publisherid strike strikeprice "},
    {column_role::action, " action "},
    {column_role::other, " high low id index unnamed0 indexlevel0 row seq sequence side direction vwap note notes "
                         "status cond corr type flag flags "
                         "spread count trades change openinterest openint year month ignore h l "},
});

/// For names that are not in the table, such as "Time (Eastern)" or "bid_size".
constexpr auto usual_parts = std::to_array<std::pair<std::string_view, column_role>>({
    {"volume", column_role::other},
    {"size", column_role::other},
    {"qty", column_role::other},
    {"quantity", column_role::other},
    {"amount", column_role::other},
    {"maker", column_role::other},
    {"taker", column_role::other},
    {"aggress", column_role::other},
    {"flag", column_role::other},
    {"comment", column_role::other},
    {"timestamp", column_role::time},
    {"datetime", column_role::time},
});

}  // namespace

std::string plain_name(std::string_view header) {
  if (header.starts_with('/')) header.remove_prefix(header.rfind('/') + 1);
  if (const std::size_t unit = header.find_first_of("(["); unit > 0) header = header.substr(0, unit);
  std::string name = lower_case(header);
  std::erase_if(name, [](char c) { return !is_letter(c) && !is_digit(c); });
  return name;
}

bool names_a_contract(std::string_view header) {
  constexpr std::string_view names = " contract contractcode contractid contractname contractsymbol contractmonth "
                                     "frontcontract nearestcontract activecontract deliverymonth ";
  return names.find(' ' + plain_name(header) + ' ') != std::string_view::npos;
}

bool may_number_symbols(std::string_view header) {
  constexpr std::string_view amounts = " s stock asset market ";
  return amounts.find(' ' + plain_name(header) + ' ') == std::string_view::npos;
}

column_meaning meaning_of(std::string_view header) {
  const std::string name = plain_name(header);
  // In a file with a column per symbol a capital letter is a ticker, such as T.
  const bool may_be_ticker = name.size() == 1 && !header.ends_with(name);
  if (name.empty() || may_be_ticker) return {};
  for (const auto& [role, names] : usual_names) {
    if (const std::size_t at = names.find(' ' + name + ' '); at != std::string_view::npos) return {role, at};
  }
  for (const auto& [part, role] : usual_parts) {
    if (name.find(part) != std::string::npos) return {role, SIZE_MAX};
  }
  return {};
}

}  // namespace tickfit
