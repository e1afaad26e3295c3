-- Shared bytes, format 1. Times are microseconds on this server's clock.
--
-- Each value is a key of its own, which expires. Three more keys list the items, an item being a
-- value's name, or '!' and a name for the mark that a drop leaves where it found values:
--   facts  hash: item -> 'TIME SIZE'; '#items' and '#bytes'; '#all' and '#N' -> the time of a drop
--   names  sorted set of the items, by name
--   ends   sorted set of the items, by expiry
-- Every drop of a whole first part is also stamped into one of a fixed number of '#N' fields. A
-- collision there can turn away a new value or end a node's own copy, but never a stored value.
local facts, names, ends = KEYS[1], KEYS[2], KEYS[3]
local STAMPS = 16384
local OVERHEAD = 512
-- These keep one call short, as the limits wait behind it.
local MOST_DROPPED, MOST_EXPIRED, MOST_EVICTED = 32, 256, 4096

local clock = redis.call('TIME')
local now = clock[1] * 1e6 + clock[2]

local function whole(number)
  return string.format('%.0f', number)
end

local function number(field)
  return tonumber(redis.call('HGET', facts, field)) or 0
end

local function keyOf(name)
  return facts:sub(1, -6) .. 'value:' .. name
end

-- An item's time and size, or nothing.
local function about(item)
  local time, size = (redis.call('HGET', facts, item) or ''):match('(%S+) (%S+)')
  return tonumber(time), tonumber(size)
end

local function stampOf(name)
  return '#' .. tonumber(redis.sha1hex(name:match('[^/]*')):sub(1, 4), 16) % STAMPS
end

-- The latest drop that is known to have covered a name.
local function droppedAt(name)
  local latest = number('#all')
  for after in name:gmatch('[^/]+()') do
    latest = math.max(latest, about('!' .. name:sub(1, after - 1)) or 0)
  end
  return latest
end

local function remove(item)
  local _, size = about(item)
  redis.call('ZREM', names, item)
  redis.call('ZREM', ends, item)
  if size then
    redis.call('UNLINK', keyOf(item))
    redis.call('HDEL', facts, item)
    redis.call('HINCRBY', facts, '#items', -1)
    redis.call('HINCRBY', facts, '#bytes', -size)
  end
end

local function add(item, time, expiry, size)
  redis.call('HSET', facts, item, whole(time) .. ' ' .. size)
  redis.call('HINCRBY', facts, '#items', 1)
  redis.call('HINCRBY', facts, '#bytes', size)
  redis.call('ZADD', names, 0, item)
  redis.call('ZADD', ends, whole(expiry), item)
end

local function stamp(field, time)
  redis.call('HSET', facts, field, whole(math.max(time, number(field))))
end

-- If Redis has evicted one of the lists, no drop could find the values, so all of them end.
local function tidy()
  local items = number('#items')
  if redis.call('ZCARD', names) ~= items or redis.call('ZCARD', ends) ~= items then
    redis.call('UNLINK', facts, names, ends)
    stamp('#all', now)
  end
  for _, item in ipairs(redis.call('ZRANGEBYSCORE', ends, 0, whole(now), 'LIMIT', 0, MOST_EXPIRED)) do
    remove(item)
  end
end

local function lastExpiry()
  return tonumber(redis.call('ZRANGE', ends, -1, -1, 'WITHSCORES')[2]) or now
end

local function keepLists(millis)
  millis = math.max(millis, redis.call('PTTL', facts), (lastExpiry() - now) / 1000 + 1)
  for _, key in ipairs(KEYS) do
    redis.call('PEXPIRE', key, whole(millis))
  end
end

local function dropOne(name, time)
  if not name:find('/') then
    stamp(name == '' and '#all' or stampOf(name), time)
  end
  -- '0' is the character after '/'.
  local under = redis.call('ZRANGEBYLEX', names, '[' .. name .. '/', '(' .. name .. '0', 'LIMIT', 0, MOST_DROPPED)
  local more = #under == MOST_DROPPED
  under[#under + 1] = about(name) and name or nil
  if #under == 0 then
    return
  end
  -- The mark must outlast what it ends, under eviction too.
  local mark = '!' .. name
  local expiry = more and lastExpiry() or tonumber(redis.call('ZSCORE', ends, mark)) or now
  for _, item in ipairs(under) do
    if about(item) <= time then
      expiry = math.max(expiry, tonumber(redis.call('ZSCORE', ends, item)))
      remove(item)
    end
  end
  time = math.max(time, about(mark) or 0)
  remove(mark)
  add(mark, time, expiry + 1, OVERHEAD)
end

local function drop()
  -- A script that has begun to write may go on while Redis is full, and a drop must.
  redis.call('ZREM', names, '')
  tidy()
  for i = 3, #ARGV, 2 do
    dropOne(ARGV[i], now - ARGV[i + 1])
  end
  keepLists(tonumber(ARGV[2]))
  return struct.pack('>i8', now)
end

local function putOne(name, time, expiry, bytes, most)
  local size = #bytes + OVERHEAD
  if size > most or expiry <= now or time <= math.max(droppedAt(name), number(stampOf(name))) then
    return false
  elseif (about(name) or 0) > time then
    return true
  end
  remove(name)
  for _ = 1, MOST_EVICTED do
    if number('#bytes') + size <= most then
      redis.call('SET', keyOf(name), bytes, 'PX', whole(math.ceil((expiry - now) / 1000)))
      add(name, time, expiry, size)
      return true
    end
    remove(redis.call('ZRANGE', ends, 0, 0)[1])
  end
  return false
end

local function put()
  -- A full Redis refuses this first write, and with it the whole call.
  redis.call('HINCRBY', facts, '#bytes', 0)
  tidy()
  local flags = {}
  for i = 3, #ARGV, 4 do
    local kept = putOne(ARGV[i], tonumber(ARGV[i + 1]), tonumber(ARGV[i + 2]), ARGV[i + 3], tonumber(ARGV[2]))
    flags[#flags + 1] = kept and '1' or '0'
  end
  keepLists(1000)
  return table.concat(flags)
end

local function get()
  local name = ARGV[2]
  local known = droppedAt(name)
  local dropped = math.max(known, number(stampOf(name)))
  local time, size = about(name)
  local age, bytes = -1, false
  if time and time > known and redis.call('EXISTS', keyOf(name)) == 1 then
    age = math.max(0, now - time)
    -- A later drop would have ended the value, so a later stamp is another name's.
    dropped = math.min(dropped, time - 1)
    bytes = size - OVERHEAD <= tonumber(ARGV[3]) and redis.call('GET', keyOf(name))
  end
  return struct.pack('>i8i8b', math.max(0, now - dropped), age, bytes and 1 or 0) .. (bytes or '')
end

return ({ drop = drop, put = put, get = get })[ARGV[1]]()
