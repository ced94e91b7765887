function check_count(name, given, least, most)
if numel(given) < least || numel(given) > most
    unsupported(sprintf('%s with %d arguments', name, numel(given)));
end
end
