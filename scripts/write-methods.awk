# Writes into `folder` a method of gbArray for each name in methods.txt.
/^#/ { next }
{
    for (i = 1; i <= NF; i++) {
        if ($i ~ /:$/) {
            family = $i
            several = sub(/\*:$/, "", family)
            sub(/:$/, "", family)
            continue
        }
        file = folder "/" $i ".m"
        print "function " (several ? "varargout" : "result") " = " $i "(varargin)" >file
        print "% Written from methods.txt." >file
        print (several ? "[varargout{1:max(nargout, 1)}]" : "result") " = " family "('" $i "', varargin{:});" >file
        print "end" >file
        close(file)
    }
}
